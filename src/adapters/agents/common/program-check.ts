import type { Agent } from "../../../domain/agent.ts";
import type { Check } from "../../../domain/check.ts";
import { explain } from "../../../domain/errors.ts";
import type { Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { scriptCommand, shellCommand } from "../../../os/shell.ts";
import { oneLine } from "../../../os/text.ts";
import { type CommandLine, WORKTREE_VARIABLE } from "./command-line.ts";
import findMissing from "./sh/find-missing.sh";

export interface KnownProgram {
  /** How to install it. */
  install: string;
  /** How to sign in. */
  signIn: string;
  /** Says where the login comes from; undefined when none was found. */
  findLogin(): Promise<string | undefined>;
  /** Why the login could not be refreshed. */
  problem?(): Promise<string | undefined>;
}

function isInWorktree(program: string): boolean {
  return program.includes("/") && !program.startsWith("/");
}

async function missingProgram(host: Host, line: CommandLine): Promise<string | undefined> {
  const programs = line.programs.filter((program) => !isInWorktree(program));
  const { stdout } = await host.exec({
    ...scriptCommand(findMissing, {}, ...programs),
    env: { PATH: line.env.PATH ?? "" },
  });
  return stdout || undefined;
}

async function checkProgram(host: Host, line: CommandLine, known: KnownProgram | undefined): Promise<Check> {
  const name = `agent ${line.name}`;
  const remedy = `${known?.install ?? "Install it"}, or correct its \`cmd\` under models.definitions in the config.`;
  const missing = await missingProgram(host, line);
  if (missing !== undefined) {
    return { name, result: "fail", detail: `${missing} was not found, or is not executable`, remedy };
  }
  if (line.programs.some(isInWorktree)) return { name, result: "pass", detail: "looked for in each worktree" };
  // An unknown program might take `--version` for its prompt, and there is no worktree to try a command with.
  if (known === undefined || line.variables.includes(WORKTREE_VARIABLE)) {
    return { name, result: "pass", detail: `found ${line.programs.join(", ")}` };
  }
  const tried = await host.exec({ ...shellCommand(`${line.text} --version`), cwd: host.home }, { timeoutMs: 60_000 });
  return tried.exitCode === 0
    ? { name, result: "pass", detail: oneLine(tried.stdout).slice(0, 100) || "runs" }
    : { name, result: "fail", detail: `\`--version\` failed: ${oneLine(describeFailure(tried))}`, remedy };
}

async function checkLogin(line: CommandLine, known: KnownProgram): Promise<Check> {
  const name = `agent ${line.name} login`;
  try {
    const [login, problem] = await Promise.all([known.findLogin(), known.problem?.()]);
    if (problem !== undefined) return { name, result: "warn", detail: "its last refresh failed", remedy: problem };
    if (login !== undefined) return { name, result: "pass", detail: login };
    return { name, result: "warn", detail: "no login or API key was found", remedy: known.signIn };
  } catch (error) {
    return { name, result: "fail", detail: "its config cannot be read", remedy: explain(error) };
  }
}

export function programChecks(host: Host, line: CommandLine, known?: KnownProgram): Pick<Agent, "installed" | "check"> {
  return {
    installed: async () => (await missingProgram(host, line)) === undefined,
    async check(): Promise<Check[]> {
      const program = await checkProgram(host, line, known);
      return known === undefined || program.result === "fail" ? [program] : [program, await checkLogin(line, known)];
    },
  };
}
