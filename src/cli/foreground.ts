import { execa } from "execa";
import type { Command } from "../model/host.ts";

/** Hands this terminal to a command until it ends. Gives its exit code. */
export async function runInForeground({ argv: [program = "", ...args], cwd, env }: Command): Promise<number> {
  const result = await execa(program, args, { cwd, env, stdio: "inherit", reject: false });
  return result.exitCode ?? 1;
}
