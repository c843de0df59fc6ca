import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import which from "which";
import { createRig, type Rig } from "../support/crew-rig.ts";
import { serveOnGithub } from "../support/delivery-rig.ts";
import { type Machine, writeFile } from "../support/machine.ts";
import { openLedger, PLANTED_SECRET } from "./ledger.ts";
import { person, WITHDRAWN } from "./person.ts";

export interface SoakOptions {
  tickets: number;
  faults: number;
  seed: number;
  patienceMs: number;
  /** HOME is on a small disk of its own, which may be filled. */
  hasOwnDisk?: boolean;
}

// Each start holds a lock for as long as it lives, and notes every piece of work that it makes. When told to, it
// commits its environment, and it takes that out again once it is sent back.
const agent = (probe: string) => `exec 9>${probe}/$CREW_TICKET.lock
flock -n 9 || touch ${probe}/$CREW_TICKET.duplicate
rm -f "$(git rev-parse --git-dir)/index.lock"; git rebase --abort 2>/dev/null; git merge --abort 2>/dev/null
case $2 in *"cannot be pushed"* | *"Take it out"*)
  for leak in $(git log --format=%H --diff-filter=A HEAD --not origin/main -- debug.txt); do git rebase -q --autostash --onto $leak^ $leak; done ;;
esac
$(printf %s "$2" | grep -oE 'git merge [0-9a-f]{40}' | head -n 1) </dev/null
piece=$CREW_TICKET-$turn
mkdir -p scratch && echo "ignored $piece" >scratch/$piece.note && echo "ignored $piece" >>${probe}/$CREW_TICKET.ignored
sleep 0.3; echo $piece >$piece.txt && rm -f debug.txt &&
  git add -A && git commit -qm "$piece" && echo $piece >>${probe}/$CREW_TICKET.committed || exit 1
mv ${probe}/leak ${probe}/spent 2>/dev/null && env >debug.txt && git add debug.txt && git commit -qm Debug
sleep 0.3; mv ${probe}/fail-agent ${probe}/spent 2>/dev/null && exit 1
exit 0`;

/** How long a pull request is left open, so that there is delivered work for a person to meddle with. */
const REVIEW_MS = 3000;
/** Longer than crew takes to notice. */
const FULL_DISK_MS = 3000;
/** Enough for a planted secret that stays to be sent back twice, and for each fault to stop one run. */
const MAX_ANSWERS = 20;

async function fillDisk(directory: string) {
  const filler = `${directory}/filler`;
  try {
    for (;;) appendFileSync(filler, Buffer.alloc(16 * 2 ** 20));
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
  await sleep(FULL_DISK_MS);
  rmSync(filler);
}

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
    files: { ".crew.yaml": "gates:\n  test: 'true'\n", ".gitignore": "scratch\n" },
    linear: { requestLimit: 1_000_000 },
    config: { orchestrator: { maximumInProgress: 6, pollIntervalMilliseconds: 1000 }, sandbox: { env: ["SHOP_KEY"] } },
  });
  machine.env.GROUNDCREW_TRACKER_TIMEOUT_MS = "2000";
  machine.env.SHOP_KEY = PLANTED_SECRET;
  const github = await serveOnGithub(rig);
  rig.script("any", [agent(rig.probe)]);
  const ids = Array.from({ length: options.tickets }, () => rig.addTicket());
  let crew = rig.watch();
  const ledger = openLedger(rig, ids);
  const { acts, answer } = person(rig, github, ledger, ids);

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
    "agent commits a secret": () => writeFile(`${rig.probe}/leak`, ""),
    ...acts,
    ...(options.hasOwnDisk && { "disk fills": () => fillDisk(machine.home) }),
  };
  const kinds = Object.keys(faults);
  const dice = fc.sample(fc.nat(1e6), { seed: options.seed, numRuns: options.faults, unbiased: true });
  const struck: Record<string, number> = {};
  const memory: number[] = [];
  const answers = new Map<string, number>();
  const openedAt = new Map<string, number>();
  const broken = new Set<string>();
  /** A person's acts that found nothing to be done to, and are tried again. */
  let owed: string[] = [];

  async function strike(kind: string, die: number) {
    if ((await faults[kind](die)) === false) return void owed.push(kind);
    struck[kind] = (struck[kind] ?? 0) + 1;
    for (const promise of await ledger.broken()) broken.add(promise);
  }

  const isOver = (id) => ["Done", "Canceled"].includes(rig.linear.statusOf(id)) && rig.record(id) === undefined;
  const deadline = Date.now() + options.patienceMs;
  for (let count = 0; !ids.every(isOver) && Date.now() < deadline; await sleep(100)) {
    const progress = ids.filter((id) => rig.linear.moves(id).length > 0).length / ids.length;
    const again = owed;
    owed = [];
    for (const kind of again) await strike(kind, count);
    if (count < options.faults * progress) {
      const choices = count < options.faults / 2 ? [kinds[0], kinds[0], ...kinds] : kinds.slice(1);
      // Each kind strikes once before chance takes over.
      await strike(kinds[count] ?? choices[dice[count] % choices.length], dice[count]);
      count += 1;
    }
    if (count > options.faults * 0.6) memory.push(residentMegabytes(crew.pid));
    for (const pullRequest of github.pullRequests.filter(({ state }) => state === "OPEN")) {
      openedAt.set(pullRequest.id, openedAt.get(pullRequest.id) ?? Date.now());
      // The fake's own git can be the one that a fault strikes.
      if (Date.now() - openedAt.get(pullRequest.id) > REVIEW_MS) await github.merge(pullRequest).catch(() => {});
    }
    for (const id of ids) {
      const [run, status] = [rig.record(id), rig.linear.statusOf(id)];
      const isAtRest = run === undefined || run.state === "paused" || (run.state === "failed" && !run.started);
      if (status === "Backlog" && isAtRest) rig.linear.setStatus(id, "Todo");
      const hasStopped = run?.targetStatus && ["failed", "needs-input", "paused"].includes(run.state);
      const isAnswerable =
        run?.code === "cleanup-blocked" || (hasStopped && !WITHDRAWN.includes(status) && status !== "Todo");
      if (!isAnswerable || (answers.get(id) ?? 0) >= MAX_ANSWERS) continue;
      answers.set(id, (answers.get(id) ?? 0) + 1);
      await answer(id);
    }
  }
  await crew.signal("SIGINT");
  for (const flag of ["git", "tmux"])
    if (existsSync(`${rig.probe}/fail-${flag}`)) renameSync(`${rig.probe}/fail-${flag}`, `${rig.probe}/spent`);

  for (const promise of await ledger.broken()) broken.add(promise);
  const median = (values) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]);
  const quarter = Math.ceil(memory.length / 4);
  return {
    wrong: {
      duplicateAgents: ids.filter((id) => rig.probed(`${id}.duplicate`) !== undefined),
      // A ticket that is reopened may get another.
      duplicatePullRequests: ids.filter(
        (id) =>
          github.pullRequests.filter(({ headRefName }) => headRefName === rig.branch(id)).length >
          1 + rig.linear.moves(id).filter(({ by, to }) => by === "person" && to === "Todo").length,
      ),
      brokenPromises: [...broken],
      stuckTickets: ids.filter((id) => !isOver(id)).map((id) => `${id} ${rig.state(id)}: ${rig.record(id)?.reason}`),
      leakedProcesses: await leftovers(rig),
      leakedWorktrees: readdirSync(`${rig.repository.projectDir}/acme`).filter((name) => name.startsWith("shop-")),
      journalBroken: (await rig.crew("journal", "verify")).exitCode !== 0,
    },
    struck,
    commits: ledger.pieces(),
    answered: answers.size,
    memoryMegabytes: { early: median(memory.slice(0, quarter)), late: median(memory.slice(-quarter)) },
  };
}

export const NOTHING_WRONG = {
  duplicateAgents: [],
  duplicatePullRequests: [],
  brokenPromises: [],
  stuckTickets: [],
  leakedProcesses: [],
  leakedWorktrees: [],
  journalBroken: false,
};
