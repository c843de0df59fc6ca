import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Rig } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import type { Ledger } from "./ledger.ts";

/** Linear has no conditional write, so a move that falls between crew's read and its write is past anyone's help. */
const READ_TO_WRITE_MS = 2500;
export const WITHDRAWN = ["Canceled", "Backlog"];

/** What a person does to tickets and branches meanwhile. Each act gives false when there was nothing to do it to. */
export function person(rig: Rig, github, ledger: Ledger, ids: string[]) {
  const { machine, repository, linear } = rig;
  const git = (cwd: string, ...args: string[]) => machine.run(["git", ...args], { cwd });
  const pick = (die: number, test: (id: string) => unknown) => {
    const choices = ids.filter(test);
    return choices[die % choices.length];
  };
  const isBeingMoved = (id) =>
    linear.requests.some(
      ({ operation, variables, at }) =>
        operation === "Tickets" &&
        at > Date.now() - READ_TO_WRITE_MS &&
        String(variables.ids).includes(rig.record(id)?.ticket.id),
    );
  const isOpen = (id) =>
    github.pullRequests.some((each) => each.headRefName === rig.branch(id) && each.state === "OPEN");

  function move(status: string, test: (id: string) => unknown) {
    return (die: number) => {
      const id = pick(die, (each) => test(each) && !isBeingMoved(each));
      if (id) linear.setStatus(id, status);
      return id !== undefined;
    };
  }
  const isUnderWay = (id) => rig.record(id) && ["Todo", "In Progress", "In Review"].includes(linear.statusOf(id));

  return {
    acts: {
      "person cancels": move("Canceled", isUnderWay),
      "person shelves": move("Backlog", isUnderWay),
      "person reopens": move("Todo", (id) => ["Canceled", "Done"].includes(linear.statusOf(id)) && !rig.record(id)),
      async "person commits"(die: number) {
        const id = pick(die, (each) => ["working", "in-review"].includes(rig.state(each)) && isUnderWay(each));
        if (id === undefined || !existsSync(`${rig.worktree(id)}/.git`)) return false;
        const [name, content] = [`person-${randomUUID()}.txt`, `${randomUUID()}\n`];
        const script = 'printf %s "$2" >"$1" && git add "$1" && git commit -qm "A person\'s" -- "$1"';
        const { exitCode } = await machine.run(["sh", "-c", script, "sh", name, content], { cwd: rig.worktree(id) });
        if (exitCode === 0) ledger.note(content);
        return exitCode === 0;
      },
      async "person pushes"(die: number) {
        const id = pick(die, isOpen);
        if (id === undefined) return false;
        const content = `${randomUUID()}\n`;
        if ((await git(repository.upstream, "fetch", "-q", "origin", rig.branch(id))).exitCode !== 0) return false;
        await machine.git(repository.upstream, "checkout", "-qf", "--detach", "FETCH_HEAD");
        writeFile(`${repository.upstream}/suggestion-${randomUUID()}.txt`, content);
        await machine.git(repository.upstream, "add", "-A");
        await machine.git(repository.upstream, "commit", "-qm", "Apply a suggestion");
        const { exitCode } = await git(
          repository.upstream,
          "push",
          "-q",
          "origin",
          `HEAD:refs/heads/${rig.branch(id)}`,
        );
        if (exitCode === 0) ledger.note(content);
        return exitCode === 0;
      },
      async "person removes a worktree"(die: number) {
        const id = pick(die, (each) => rig.state(each) === "in-review" && isOpen(each) && isUnderWay(each));
        if (id === undefined) return false;
        // The ignored files there go by the person's own hand.
        ledger.forgetIgnored(id);
        await git(repository.clone, "worktree", "remove", "--force", rig.worktree(id));
        await rig.crew("send", id, "One more thing");
        return true;
      },
    },

    /** Enough faults in a row rightly stop a run. It must have said why, and go on when a person answers. */
    async answer(id: string) {
      const run = rig.record(id);
      if (run?.cleaningUp || run?.code === "cleanup-blocked") return rig.crew("cleanup", id);
      if (run?.cause === "diverged") {
        await git(rig.worktree(id), "add", "-A");
        await git(rig.worktree(id), "commit", "-qm", "Take the agent's files");
        return git(rig.worktree(id), "merge", "--no-edit", "-X", "ours", run.divergedRef ?? "HEAD");
      }
      const isDropOnly = run?.code === "objection" && run.objections.every(({ kind }) => kind === "dropped");
      if (isDropOnly) return rig.crew("approve", id, "--anyway");
      return run?.code === "objection" ? rig.crew("send", id, "Take it out") : rig.crew("resume", id);
    },
  };
}
