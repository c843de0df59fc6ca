import { CrewError } from "../domain/errors.ts";
import type { Command, ExecResult } from "../domain/host.ts";
import { describeFailure } from "../os/exec.ts";
import { quote, type ScriptInputs, type ShellScript, scriptCommand, shellCommand } from "../os/shell.ts";
import cloneLibrary from "./sh/clone.sh";

export { LONG_TIMEOUT_MS } from "../os/disk.ts";

/** Shell text with its backslashes as written. Only `\${` is an escape, for the shell's own `${`. */
export function sh(text: TemplateStringsArray, ...parts: string[]): string {
  return String.raw({ raw: text.raw.map((piece) => piece.replaceAll("\\${", "${")) }, ...parts);
}

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  // Unlike GIT_SSH_COMMAND, these leave the user's own ssh command in force.
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
};

/**
 * The git that every script uses: it runs nothing from a worktree and starts no housekeeping. It syncs objects and
 * refs to disk, unless `fsync` is `pack`, git's default, for what can be rebuilt.
 */
export const PLAIN_GIT = sh`
git() {
  command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false -c gc.auto=0 \
    -c maintenance.auto=false -c submodule.recurse=false -c diff.ignoreSubmodules=dirty \
    -c core.fsync="\${fsync:-objects,reference}" -c core.fsyncMethod=batch "$@"
}`;

const PRELUDE = sh`${PLAIN_GIT}
in_clone() { git --git-dir="$clone/.git" "$@"; }
say() { printf '%s\n' "$*"; }
refuse() { say "refused $1"; say "remedy $2"; exit 1; }
refuse_unreadable() {
  refuse "Git cannot read $clone: $(in_clone remote 2>&1 | tr '\n' ' ' | sed 's/ $//')" "Repair the clone, so that git status works there."
}
# Git's exit code is 2 only when it could read the clone and found no such remote.
need_remote() {
  in_clone remote get-url -- "$remote" >/dev/null
  case $? in
    0) ;;
    2) refuse "$clone has no remote named $remote" "Add it with git remote add, or set git.remote." ;;
    *) refuse_unreadable ;;
  esac
}
need_clone() {
  [ -s "$clone/.git/HEAD" ] && return
  [ -d "$clone/.git" ] && refuse_unreadable
  [ -e "$clone/.git" ] && refuse "$clone is a linked worktree or a submodule, not a clone" "Put a full clone there."
  [ ! -d "$clone" ] || [ -x "$clone" ] || refuse "$(ls "$clone/.git" 2>&1)" "Give this user access to $clone."
  refuse "There is no git clone at $clone" "Clone the repository there, or correct workspace.projectDir and workspace.knownRepositories."
}
`;

/** Scripts answer in lines of the form `<word> <text>`. */
export function hostScript(variables: object, body: string, ...args: readonly string[]): Command {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${quote(String(value))}`);
  return { ...shellCommand(`${assignments.join(" ")}\n${PRELUDE}${body}`, ...args), cwd: "/", env: NO_PROMPTS };
}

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
    throw new CrewError(refusal, { kind: "input", remedy: answers(result.stdout, "remedy")[0] });
  }
  throw new CrewError(`${failure}: ${describeFailure(result)}`, { kind: result.timedOut ? "unavailable" : "failed" });
}
