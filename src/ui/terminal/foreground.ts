import { execa } from "execa";
import type { Command } from "../../domain/host.ts";
import { withoutProgress } from "./progress.ts";

/** Hands this terminal to a command until it ends. Gives its exit code. */
export async function runInForeground({ argv: [program = "", ...args], cwd, env }: Command): Promise<number> {
  const result = await withoutProgress(() => execa(program, args, { cwd, env, stdio: "inherit", reject: false }));
  return result.exitCode ?? 1;
}

/** Whether this process may draw on its terminal and read keys. A background job that tried would be stopped. */
export async function ownsTerminal(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb") return false;
  const { stdout } = await execa("ps", ["-o", "pgid=", "-o", "tpgid=", "-p", String(process.pid)], { reject: false });
  const [own, foreground] = (stdout ?? "").trim().split(/\s+/);
  return own === (foreground ?? "");
}
