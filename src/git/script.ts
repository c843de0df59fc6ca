import { badInput, CrewError } from "../domain/errors.ts";
import type { Command, ExecResult } from "../domain/host.ts";
import { describeFailure } from "../os/exec.ts";
import { type ScriptInputs, type ShellScript, scriptCommand } from "../os/shell.ts";
import cloneLibrary from "./sh/clone.sh";

export { LONG_TIMEOUT_MS } from "../os/disk.ts";

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  // Unlike GIT_SSH_COMMAND, these leave the user's own ssh command in force.
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
};

/** A script that runs git on a host, where nobody is there to answer a prompt. */
export function gitScript<Input extends string>(
  script: ShellScript<Input>,
  values: ScriptInputs<NoInfer<Input>>,
  ...args: readonly string[]
): Command {
  return { ...scriptCommand(script, values, ...args), cwd: "/", env: NO_PROMPTS };
}

/** One line of shell, with the functions of sh/clone.sh. */
export function cloneLine(clone: string, line: string, ...args: readonly string[]): Command {
  return gitScript({ text: cloneLibrary.text + line, inputs: ["clone"] }, { clone }, ...args);
}

/** Scripts answer in lines of the form `<word> <text>`. */
export function answers(stdout: string, word: string): string[] {
  return stdout
    .split("\n")
    .filter((line) => line.startsWith(`${word} `))
    .map((line) => line.slice(word.length + 1));
}

/** The script's stdout, or its refusal or failure as an error. */
export function outputOf(result: ExecResult, failure: string): string {
  if (result.exitCode === 0) return result.stdout;
  const [refusal] = answers(result.stdout, "refused");
  if (refusal !== undefined) {
    throw badInput(refusal, answers(result.stdout, "remedy")[0]);
  }
  throw new CrewError(`${failure}: ${describeFailure(result)}`, { kind: result.timedOut ? "unavailable" : "failed" });
}
