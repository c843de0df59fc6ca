import { CrewError } from "../../../domain/errors.ts";
import type { Environment, HostFacts } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { stateDir } from "../../../os/paths.ts";
import { runScript } from "./calls.ts";
import type { RemoteShell } from "./shell.ts";
import { WITHHELD } from "./withheld.ts";

const ARCHITECTURES: Record<string, string> = { x86_64: "x64", amd64: "x64", aarch64: "arm64" };
/** These describe the shell that was asked or its connection, and mean nothing to a later command. */
const OF_THE_SESSION = /^(_|PWD|OLDPWD|SHLVL|PS1|SHELLOPTS|BASHOPTS|E?UID|PPID|TMUX|SSH_(CLIENT|CONNECTION|TTY))$/;

// nvm and its like are set up only for interactive shells. An rc file may print anything, hang or start another
// shell, so the environment is asked for in three ways, best first, and marked at both ends.
const GATHER = String.raw`
in_memory() { case $(stat -f -c %T "$1" 2>/dev/null) in tmpfs | ramfs) ;; *) false ;; esac; }
mine() { [ -d "$1" ] && [ -O "$1" ] && [ ! -L "$1" ]; }
secret_dir() {
  if [ "$(uname -s)" = Darwin ]; then echo "$(getconf DARWIN_USER_TEMP_DIR)groundcrew"; return; fi
  if mine "$XDG_RUNTIME_DIR" && in_memory "$XDG_RUNTIME_DIR"; then echo "$XDG_RUNTIME_DIR/groundcrew"; return; fi
  in_memory /dev/shm || return
  for made in /dev/shm/groundcrew.*; do mine "$made" && echo "$made" && return; done
  mktemp -d /dev/shm/groundcrew.XXXXXXXXXX
}
printf '%s\0' "$(uname -s)" "$(uname -m)" "$(id -un)" "$(id -u)" "$(secret_dir)"
export CREW_REPORT='printf "\0crew-begin\0"; env -0; printf "crew-end\0"'
# Only the report ends with 42.
ask() {
  "$SHELL" "$@" -c 'exec /bin/sh -c "$CREW_REPORT; exit 42"' </dev/null 2>/dev/null &
  asked=$!
  (for second in 1 2 3 4 5 6 7 8; do sleep 1; done; kill -9 $asked) >/dev/null 2>&1 &
  wait $asked
  status=$?
  kill $! 2>/dev/null
  [ $status = 42 ]
}
ask -l -i || ask -l || eval "$CREW_REPORT"
`;

function parseEnvironment(fields: string[]): Environment | undefined {
  const begin = fields.indexOf("crew-begin");
  const end = fields.indexOf("crew-end", begin);
  if (begin < 0 || end < 0) return undefined;
  const variables = fields.slice(begin + 1, end).map((field) => field.split(/=(.*)/s, 2) as [string, string]);
  return Object.fromEntries(
    variables.filter(([name]) => name !== "CREW_REPORT" && !OF_THE_SESSION.test(name) && !WITHHELD.test(name)),
  );
}

export async function gatherFacts(shell: RemoteShell, name: string): Promise<HostFacts> {
  const result = await runScript(shell, GATHER, { inherit: true, timeoutMs: 40_000 });
  const [system = "", machine = "", user = "", uid, secretDir, ...rest] = result.stdout.split("\0");
  const env = parseEnvironment(rest);
  if (env?.HOME === undefined) {
    throw new CrewError(`Could not read the environment of the runner ${name}: ${describeFailure(result)}`, {
      kind: "unavailable",
      remedy: "Check that a login shell starts there without asking anything.",
    });
  }
  if (system !== "Linux" && system !== "Darwin") {
    throw new CrewError(`The runner ${name} runs ${system}`, { kind: "input", remedy: "Use Linux or macOS." });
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
