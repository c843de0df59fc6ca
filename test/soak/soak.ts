import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import which from "which";
import { createRig, type Rig } from "../support/crew-rig.ts";
import { serveOnGithub } from "../support/delivery-rig.ts";
import { type Machine, writeFile } from "../support/machine.ts";

export interface SoakOptions {
  tickets: number;
  faults: number;
  seed: number;
  patienceMs: number;
}

// Each start holds a lock for as long as it lives, and notes every commit that it makes.
const agent = (probe: string) => `exec 9>${probe}/$CREW_TICKET.lock
flock -n 9 || touch ${probe}/$CREW_TICKET.duplicate
sleep 0.3; echo $turn >>$CREW_TICKET.txt; rm -f "$(git rev-parse --git-dir)/index.lock"
git add -A && git commit -qm "$CREW_TICKET turn $turn" && git rev-parse HEAD >>${probe}/$CREW_TICKET.commits
sleep 0.3; mv ${probe}/fail-agent ${probe}/spent 2>/dev/null && exit 1
exit 0`;

/** Makes a program fail, once, the next time that it is run with one of these words while its flag is there. */
function failOnDemand({ machine, probe }: Rig, program: string, words: string[]) {
  const patterns = words.map((word) => `*" ${word} "*`).join("|");
  machine.program(
    program,
    `#!/bin/sh
if [ -z "$CREW_TICKET" ] && [ -f ${probe}/fail-${program} ]; then
  case " $* " in ${patterns}) mv ${probe}/fail-${program} ${probe}/spent 2>/dev/null && { echo injected fault >&2; exit 1; } ;; esac
fi
exec ${which.sync(program)} "$@"
`,
  );
  return () => writeFile(`${probe}/fail-${program}`, "");
}

function residentMegabytes(pid: number) {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** Processes of this machine's runs that are still there. */
async function leftovers({ machine }: Rig) {
  const { stdout } = await machine.run(["ps", "-A", "-ww", "-o", "args="]);
  return stdout.split("\n").filter((line) => line.includes(`${machine.stateDir}/work/`) && !line.startsWith("tmux"));
}

/**
 * Works tickets through to merged pull requests under `crew run --watch` while seeded faults strike. crew is killed
 * only during the first half, so that one process lives through the second, where its memory is sampled.
 */
export async function soak(machine: Machine, options: SoakOptions) {
  const rig = await createRig(machine, {
    files: { ".crew.yaml": "gates:\n  test: 'true'\n" },
    linear: { requestLimit: 1_000_000 },
    config: { orchestrator: { maximumInProgress: 6, pollIntervalMilliseconds: 1000 } },
  });
  machine.env.GROUNDCREW_TRACKER_TIMEOUT_MS = "2000";
  const github = await serveOnGithub(rig);
  rig.script("any", [agent(rig.probe)]);
  const ids = Array.from({ length: options.tickets }, () => rig.addTicket());
  let crew = rig.watch();

  const faults = {
    "crew killed": async () => {
      await crew.signal("SIGKILL");
      crew = rig.watch();
    },
    "tmux server killed": () => machine.tmux("kill-server"),
    "agent fails": () => writeFile(`${rig.probe}/fail-agent`, ""),
    "git fails": failOnDemand(rig, "git", [
      "fetch --quiet",
      "fetch -q",
      "read-tree",
      "update-ref",
      "ls-remote",
      "push --quiet",
    ]),
    "tmux fails": failOnDemand(rig, "tmux", ["list-panes", "new-window", "capture-pane", "respawn-pane"]),
    "tracker fails": () => rig.linear.inject({ kind: "fail" }),
    "tracker hangs": () => rig.linear.inject({ kind: "hang" }),
    "tracker drops a reply": () => rig.linear.inject({ kind: "drop", operation: "Write", times: 2 }),
    "tracker rate limit": () => rig.linear.rateLimit(1000),
    "GitHub drops a reply": () => github.fail("drop-reply", { operation: "Create" }),
  };
  const kinds = Object.keys(faults);
  const dice = fc.sample(fc.nat(1e6), { seed: options.seed, numRuns: options.faults, unbiased: true });
  const struck: Record<string, number> = {};
  const memory: number[] = [];
  let resumed = 0;

  const isOver = (id) => rig.linear.statusOf(id) === "Done" && rig.record(id) === undefined;
  const deadline = Date.now() + options.patienceMs;
  for (let count = 0; !ids.every(isOver) && Date.now() < deadline; await sleep(100)) {
    const progress = ids.filter((id) => rig.linear.statusOf(id) !== "Todo").length / ids.length;
    if (count < options.faults * progress) {
      const choices = count < options.faults / 2 ? [kinds[0], kinds[0], ...kinds] : kinds.slice(1);
      // Each kind strikes once before chance takes over.
      const kind = kinds[count] ?? choices[dice[count] % choices.length];
      count += 1;
      struck[kind] = (struck[kind] ?? 0) + 1;
      await faults[kind]();
    }
    if (count > options.faults * 0.6) memory.push(residentMegabytes(crew.pid));
    for (const pullRequest of github.pullRequests.filter(({ state }) => state === "OPEN")) {
      // The fake's own git can be the one that a fault strikes.
      await github.merge(pullRequest).catch(() => {});
    }
    // Enough faults in a row rightly stop a run. It must have said why, and go on when a person says so.
    for (const id of ids.filter(
      (each) => rig.record(each)?.targetStatus && ["failed", "needs-input", "paused"].includes(rig.state(each)),
    )) {
      resumed += 1;
      await rig.crew(rig.record(id)?.cleanup ? "cleanup" : "resume", id);
    }
  }
  await crew.signal("SIGINT");
  for (const flag of ["git", "tmux"])
    if (existsSync(`${rig.probe}/fail-${flag}`)) renameSync(`${rig.probe}/fail-${flag}`, `${rig.probe}/spent`);

  await machine.git(rig.repository.clone, "fetch", "--quiet");
  const kept = new Set(
    (await machine.git(rig.repository.clone, "rev-list", "origin/main", "--glob=refs/crew")).split("\n"),
  );
  const made = ids.flatMap((id) => rig.probed(`${id}.commits`)?.split("\n") ?? []);
  const median = (values) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]);
  const quarter = Math.ceil(memory.length / 4);
  return {
    wrong: {
      duplicateAgents: ids.filter((id) => rig.probed(`${id}.duplicate`) !== undefined),
      duplicatePullRequests:
        github.pullRequests.length - new Set(github.pullRequests.map(({ headRefName }) => headRefName)).size,
      lostCommits: made.filter((commit) => !kept.has(commit)),
      stuckTickets: ids.filter((id) => !isOver(id)).map((id) => `${id} ${rig.state(id)}: ${rig.record(id)?.reason}`),
      leakedProcesses: await leftovers(rig),
      leakedWorktrees: readdirSync(`${rig.repository.projectDir}/acme`).filter((name) => name.startsWith("shop-")),
      journalBroken: (await rig.crew("journal", "verify")).exitCode !== 0,
    },
    struck,
    commits: made.length,
    resumed,
    memoryMegabytes: { early: median(memory.slice(0, quarter)), late: median(memory.slice(-quarter)) },
  };
}

export const NOTHING_WRONG = {
  duplicateAgents: [],
  duplicatePullRequests: 0,
  lostCommits: [],
  stuckTickets: [],
  leakedProcesses: [],
  leakedWorktrees: [],
  journalBroken: false,
};
