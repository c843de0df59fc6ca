import { CrewError } from "../domain/errors.ts";
import type { Host } from "../domain/host.ts";
import { batched } from "./batch.ts";
import { execOrThrow } from "./exec.ts";
import { shellCommand } from "./shell.ts";

// Each `scan` prints "E pid token" for a process with CREW_RUN, then "P pid parent session start" for every live one.
// The scanning program is itself given CREW_RUN=- so that a scan which cannot see is not taken for an empty one.
const SCAN = {
  // A process chooses its own variables and name, so newlines in them must not be able to forge a line.
  linux: String.raw`scan() {
  CREW_RUN=- grep -azH '^CREW_RUN=' /proc/self/environ /proc/[0-9]*/environ 2>/dev/null | tr '\000\n ' '\n??' |
    awk -F/ '{ print "E", $3, substr($0, index($0, "=") + 1) }'
  grep -aH '' /proc/[0-9]*/stat 2>/dev/null | awk '{
    split($0, path, "/"); sub(/.*\) /, "")
    if (NF > 20 && ($1 != "Z" || $18 > 1)) print "P", path[3], $2, $4, $20
  }'
}`,
  // ps prints the environment straight after the arguments, so those are measured first and skipped.
  darwin: `scan() {
  { ps -Aww -o pid=,command=; echo; CREW_RUN=- ps -AEww -o pid=,command=; } | awk '
    NF == 0 { second = 1; next }
    !second { words[$1] = NF; next }
    { for (i = words[$1] + 1; i <= NF; i++) if ($i ~ /^CREW_RUN=/ && ($1 in words)) print "E", $1, substr($i, 10) }
    / CREW_RUN=-( |$)/ { print "E self -" }'
  ps -A -o pid=,ppid=,stat=,lstart= | awk '$3 !~ /^Z/ { print "P", $1, $2, 0, $5 $6 $7 $8 }'
}`,
};

// Prints "pid start token" for each process of the runs. Those found earlier ("K") stay found once their parent has
// gone; the start time tells them from a new process with the same id. This script and its caller are spared.
const MEMBERS = `members() {
  { printf '%s\\n' "$found" | sed 's/^/K /'; scan; } | awk '
    BEGIN { split(ENVIRON["tokens"], list, " "); for (i in list) wanted[list[i]] = 1 }
    $1 == "K" { earlier[$2 " " $3] = $4 }
    $1 == "E" && $3 == "-" { sighted = 1 }
    $1 == "E" && ($3 in wanted) { marked[$2] = $3 }
    $1 == "P" { parent[$2] = $3; session[$2] = $4; start[$2] = $5; listed = 1 }
    function owner(pid,    key) {
      if (!(pid in start) || pid == self || pid == caller) return ""
      if (pid in owners) return owners[pid]
      owners[pid] = ""; key = pid " " start[pid]
      if (pid in marked) return owners[pid] = marked[pid]
      if (key in earlier) return owners[pid] = earlier[key]
      key = owner(parent[pid])
      if (key == "" && session[pid] != session[self]) key = owner(session[pid])
      return owners[pid] = key
    }
    END {
      if (!sighted || !listed) exit 1
      for (pid in start) if (owner(pid) != "") print pid, start[pid], owners[pid]
    }' self=$$ caller=$PPID || { echo "the process list cannot be read" >&2; return 1; }
}
unset CREW_RUN; export LC_ALL=C tokens="$*"; found=
found=$(members) || exit 1`;

// Two seconds of grace, then up to five of KILL.
const END = `round=0; asked=" "
while [ -n "$found" ] && [ $round -lt 70 ]; do
  for pid in $(printf '%s\\n' "$found" | cut -d' ' -f1); do
    if [ $round -ge 20 ]; then kill -KILL $pid; continue; fi
    case $asked in *" $pid "*) ;; *) kill -TERM $pid; kill -CONT $pid; asked="$asked$pid " ;; esac
  done 2>/dev/null
  if [ $round -eq 0 ]; then sleep 0.02; else sleep 0.1; fi
  round=$((round + 1))
  found=$(members) || exit 1
done`;

const enders = new WeakMap<Host, (token: string) => Promise<void>>();

function requireToken(token: string): void {
  if (!/^[!-~]+$/.test(token) || token === "-") throw new CrewError(`${JSON.stringify(token)} is not a run's token`);
}

/** The processes that are there after `action`. */
async function remaining(host: Host, tokens: string[], action: string): Promise<{ pid: string; token: string }[]> {
  const script = [SCAN[host.platform], MEMBERS, action, `printf '%s\\n' "$found"`].join("\n");
  const stdout = await execOrThrow(host, shellCommand(script, ...tokens), "Could not look for a run's processes");
  return (stdout.match(/.+/g) ?? []).map((line) => {
    const [pid = "", , token = ""] = line.split(" ");
    return { pid, token };
  });
}

async function endAll(host: Host, tokens: string[]): Promise<(undefined | Error)[]> {
  const survivors = await remaining(host, tokens, END);
  return tokens.map((token) => {
    const pids = survivors.filter((survivor) => survivor.token === token).map(({ pid }) => pid);
    if (pids.length === 0) return undefined;
    return new CrewError(`Some of the run's processes would not end: ${pids.join(", ")}`, {
      remedy: "They may belong to another user or be stuck on a disk. End them, then try again.",
    });
  });
}

/** Ends every process whose environment has `CREW_RUN=<token>`, and its descendants. Calls made together share scans. */
export async function endProcesses(host: Host, token: string): Promise<void> {
  requireToken(token);
  const end = enders.get(host) ?? batched((tokens: string[]) => endAll(host, tokens), { concurrency: 4 });
  enders.set(host, end);
  await end(token);
}

/** Those of the tokens that some process still has. */
export async function processesAlive(host: Host, tokens: Iterable<string>): Promise<Set<string>> {
  const wanted = [...tokens];
  if (wanted.length === 0) return new Set();
  wanted.forEach(requireToken);
  return new Set((await remaining(host, wanted, "")).map(({ token }) => token));
}
