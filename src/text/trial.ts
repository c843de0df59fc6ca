import type { Check } from "../domain/check.ts";
import { destinationOf, explainDenial } from "../domain/denial.ts";
import type { GateResult } from "../domain/round.ts";
import type { DeniedHost } from "../domain/sandbox.ts";

const LINES_SHOWN = 15;
const MAX_LINE_LENGTH = 300;

const MISSING_PROGRAM =
  /([\w.+/-]+): (?:command )?not found|env: ['‘]?([\w.+-]+)['’]?: No such file|make(?:\[\d+\])?: ([\w.+-]+): No such file|spawn ([\w.+-]+) ENOENT/;
const REFUSED_PATH = /^.*(?:EROFS|[Rr]ead-only file system|EACCES|EPERM|Operation not permitted).*$/m;
const REFUSED_PORT =
  /ECONNREFUSED (?:127\.0\.0\.1|::1|localhost):(\d+)|(?:127\.0\.0\.1|localhost|\[::1\])"?(?: \(.*?\))?(?::|,? port )(\d+).{0,80}(?:refused|connect to server)/i;
const STALE_LOCKFILE =
  /are in sync|ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)|lockfile (?:needs to be updated|would have been modified|had changes)|but --locked was/;
const WRONG_VERSION =
  /EBADENGINE|UNSUPPORTED_ENGINE|engine "\w+" is incompatible|requires (?:go >=|rustc|a different Python)|requires at least Node/;
/** How programs that do not name the host tell that the proxy turned them away. */
const REFUSED_BY_PROXY = /(?:tunnel|proxy|CONNECT)\b.*\b(?:403|502)\b|unsuccessful tunnel|\b403\b.*\bproxy/i;
/** Lines that would push the cause out of those that are shown. */
const NOISE =
  /^\s*(?:$|at .*[\d)>]$|\(node:\d+\) \[UNDICI|\(Use `node --trace|npm (?:notice|(?:error|ERR!) A complete log))/;
const NO_LOGIN = /\bE40[13]\b|ERR_PNPM_FETCH_40[13]|401 Unauthorized/;

export function missingProgram({ cannotRun, output }: GateResult): string | undefined {
  return cannotRun === undefined ? undefined : MISSING_PROGRAM.exec(output)?.slice(1).find(Boolean);
}

export interface Circumstances {
  isInstall: boolean;
  hasInstall: boolean;
  /** The hosts that the sandbox could not reach. */
  denied: readonly DeniedHost[];
  /** Where the host has the program that the sandbox lacks. */
  programOutside: string | undefined;
}

/** What is wrong, in a word or two, and what would mend it. */
function diagnose(
  gate: GateResult,
  { isInstall, hasInstall, denied, programOutside }: Circumstances,
): [string, string] {
  const { output, ending, cannotRun } = gate;
  const correct = isInstall
    ? "correct `install` in .crew.yaml"
    : "correct or drop the gate in .crew.yaml or gates.repositories";
  const program = missingProgram(gate);
  if (programOutside) {
    return [
      "denied",
      `${program} is at ${programOutside}, which the sandbox cannot see. Add its folder to sandbox.readable.`,
    ];
  }
  if (program) {
    const lacks = hasInstall ? "" : " If it is a dependency of the project, set `install` in .crew.yaml.";
    const how = /^(pnpm|yarn)$/.test(program) ? " (`corepack enable` does)" : "";
    return ["missing", `Install ${program} where crew runs${how}, or ${correct}.${lacks}`];
  }
  if (ending === "it timed out") {
    const limit = isInstall ? "orchestrator.installTimeoutMinutes" : "gates.timeoutMinutes";
    return ["too slow", `Raise ${limit}. If it watches files or waits for an answer, ${correct}.`];
  }
  const named =
    denied.find(({ host }) => output.includes(host)) ?? (REFUSED_BY_PROXY.test(output) ? denied[0] : undefined);
  if (named) return ["denied", `It could not reach ${destinationOf(named)}: ${explainDenial(named).remedy}.`];
  const path = REFUSED_PATH.exec(output)?.[0]
    .match(/(?<![\w.])\/[^\s'"’:,)]+/g)
    ?.at(-1);
  if (path)
    return [
      "denied",
      `The sandbox keeps it from ${path}. Add that to sandbox.writable, or have it use the worktree or HOME.`,
    ];
  const port = REFUSED_PORT.exec(output)?.slice(1).find(Boolean);
  if (port) {
    const ways = `Start it under \`services\` in .crew.yaml, or add ${port} to sandbox.hostPorts to use this machine's`;
    return ["missing", `Nothing listens on port ${port} in the sandbox. ${ways}.`];
  }
  if (isInstall && STALE_LOCKFILE.test(output))
    return ["red", `Bring the lockfile up to date and push it, or ${correct}.`];
  if (isInstall && NO_LOGIN.test(output)) {
    return ["denied", "The registry wants a login. Export its token, and name the variable in remote.secretNames."];
  }
  if (WRONG_VERSION.test(output))
    return ["red", "It asks for another version of a tool. Put that first on the PATH where crew runs."];
  const first = denied.length > 0 ? "If it needs a host that is denied below, mend that first. Otherwise: " : "";
  if (isInstall) return ["red", `No agent starts until the install works. ${first}Mend it on the base, or ${correct}.`];
  if (cannotRun) return ["missing", `Install what it lacks (${cannotRun}), or ${correct}.`];
  const copy = "If it needs a file that git does not track, list that under `copy`";
  return ["red", `Work is unverified while it fails. ${first}Mend it on the base, or ${correct}. ${copy}.`];
}

export function gateCheck(name: string, gate: GateResult, circumstances: Circumstances): Check {
  if (gate.passed) return { name, result: "pass", detail: gate.command };
  const [what, remedy] = diagnose(gate, circumstances);
  const tail = gate.output
    .split("\n")
    .filter((line) => !NOISE.test(line))
    .slice(-LINES_SHOWN);
  const lines = [
    `${what}: ${gate.command} (${gate.ending})`,
    ...tail.map((line) => `| ${line.slice(0, MAX_LINE_LENGTH)}`),
  ];
  return { name, result: "fail", detail: lines.join("\n"), remedy };
}

export function secondInstallCheck({ ending }: GateResult): Check {
  return {
    name: "install without secrets",
    result: "warn",
    detail: `it fails (${ending}), so gates will get what it builds from the base, not from an agent's commit`,
    remedy: "If it builds the repository's code, do that in a `build` gate too.",
  };
}

/** Where everything passed, a host that was denied was not needed. */
export function denialCheck(denial: DeniedHost, allPassed: boolean): Check {
  const { why, remedy } = explainDenial(denial);
  return {
    name: `host ${destinationOf(denial)}`,
    result: "warn",
    detail: `denied: ${why}`,
    remedy: `${allPassed ? "Nothing failed for lack of it. If it is needed" : "To mend that"}: ${remedy}.`,
  };
}
