import { badInput, CrewError } from "../../../domain/errors.ts";
import type { Environment, HostFacts } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { stateDir } from "../../../os/paths.ts";
import { WITHHELD } from "../../../os/withheld.ts";
import { runScript } from "./calls.ts";
import factsScript from "./sh/facts.sh";
import type { RemoteShell } from "./shell.ts";

const ARCHITECTURES: Record<string, string> = { x86_64: "x64", amd64: "x64", aarch64: "arm64" };
/** These describe the shell that was asked or its connection, and mean nothing to a later command. */
const OF_THE_SESSION = /^(_|PWD|OLDPWD|SHLVL|PS1|SHELLOPTS|BASHOPTS|E?UID|PPID|TMUX|SSH_(CLIENT|CONNECTION|TTY))$/;

function parseEnvironment(fields: string[]): Environment | undefined {
  const begin = fields.indexOf("crew-begin");
  const end = fields.indexOf("crew-end", begin);
  if (begin < 0 || end < 0) return undefined;
  const variables = fields.slice(begin + 1, end).map((field) => field.split(/=(.*)/s, 2) as [string, string]);
  return Object.fromEntries(
    variables.filter(([name]) => name !== "CREW_REPORT" && !OF_THE_SESSION.test(name) && !WITHHELD.has(name)),
  );
}

export async function gatherFacts(shell: RemoteShell, name: string): Promise<HostFacts> {
  const result = await runScript(shell, factsScript.text, { inherit: true, timeoutMs: 40_000 });
  const [system = "", machine = "", user = "", uid, secretDir, ...rest] = result.stdout.split("\0");
  const env = parseEnvironment(rest);
  if (env?.HOME === undefined) {
    throw new CrewError(`Could not read the environment of the runner ${name}: ${describeFailure(result)}`, {
      kind: "unavailable",
      remedy: "Check that a login shell starts there without asking anything.",
    });
  }
  if (system !== "Linux" && system !== "Darwin") {
    throw badInput(`The runner ${name} runs ${system}`, "Use Linux or macOS.");
  }
  if (!secretDir) {
    throw new CrewError(`The runner ${name} has no memory filesystem to keep secrets off its disk`, {
      remedy: "Mount a tmpfs at /dev/shm there.",
    });
  }
  return {
    name,
    platform: system === "Darwin" ? "darwin" : "linux",
    arch: ARCHITECTURES[machine] ?? machine,
    user,
    uid: Number(uid),
    home: env.HOME,
    env,
    stateDir: stateDir(env),
    secretDir,
  };
}
