import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { GATED, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { wholeJourney } from "../support/journey.ts";
import { useRig } from "../support/use-rig.ts";

async function deliveredRig(turns: string[], config = {}) {
  const rig = await useRig({ files: GATED, config });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, turns);
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  return { rig, github, id, watch, pullRequest: github.pullRequests[0] };
}

test("a ticket goes from a failing gate to a merged pull request", async () => {
  await wholeJourney((rig) => {
    rig.watch();
    return () => {};
  });
});

test("a conflict with the base goes to the agent, whose merge is checked and pushed", async () => {
  const merge = `git merge -X ours --no-edit "$(printf %s "$2" | grep -oE '[0-9a-f]{40}')"; exit 0`;
  const { rig, id } = await deliveredRig([turn(), merge]);
  const base = await rig.repository.push({ "work.txt": "theirs\n" });
  await expect.poll(async () => rig.machine.git(rig.repository.remote, "rev-parse", `${rig.branch(id)}^2`)).toBe(base);
  expect(rig.prompts(id)).toHaveLength(2);
});

test("feedback is tried a bounded number of times, and a closed pull request pauses the run", async () => {
  const { rig, github, id, pullRequest } = await deliveredRig([turn(), "exit 0"], { team: { maxFeedbackTries: 1 } });
  github.addThread(pullRequest, { body: "First" });
  await expect.poll(() => [rig.prompts(id).length, rig.state(id)]).toEqual([2, "in-review"]);
  github.addThread(pullRequest, { body: "Second" });
  await expect.poll(() => rig.record(id).reason).toContain("maxFeedbackTries");
  expect(rig.prompts(id)).toHaveLength(2);

  await github.closePullRequest(pullRequest);
  await expect.poll(() => rig.state(id)).toBe("paused");
});

test("someone else's commit on the branch is never pushed over, while crew's own may be", async () => {
  const amend = (content) => `echo ${content} >work.txt; git commit -qa --amend --no-edit; exit 0`;
  const { rig, id } = await deliveredRig([turn(), amend("second"), amend("third")]);
  const { machine, repository } = rig;
  await rig.crew("send", id, "Amend it");
  await expect.poll(() => machine.git(repository.remote, "show", `${rig.branch(id)}:work.txt`)).toBe("second");

  await machine.git(repository.upstream, "fetch");
  await machine.git(repository.upstream, "checkout", rig.branch(id));
  const theirs = await repository.push({ "theirs.txt": "a suggestion" });
  await rig.crew("send", id, "Amend it again");

  await expect.poll(() => rig.record(id).reason).toContain(`drops ${theirs.slice(0, 7)}`);
  expect(await remoteTip(rig, id)).toBe(theirs);
});

test("a pull request that is already open for the branch is adopted", async () => {
  const rig = await useRig({ files: GATED });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [`${commit()}; until [ -f ${rig.probe}/go ]; do sleep 0.1; done; exit 0`]);
  rig.watch();
  await expect.poll(() => rig.record(id)?.change?.files).toEqual(["work.txt"]);
  await rig.machine.git(rig.repository.clone, "push", "origin", rig.branch(id));
  await github.openPullRequest(rig.repository, { headRefName: rig.branch(id), body: "In its own words" });
  await rig.machine.run(["touch", `${rig.probe}/go`]);

  await expect.poll(() => rig.linear.links(id)).toHaveLength(1);
  expect(github.pullRequests).toMatchObject([{ body: expect.stringMatching(/Checks of.*In its own words/s) }]);
});

test("a delivery that keeps failing asks for a person, holds no slot, and goes through on resume", async () => {
  const rig = await useRig({ files: GATED, config: { orchestrator: { maximumInProgress: 1 } } });
  const github = await serveOnGithub(rig);
  github.fail("server-error", { times: 4 });
  const [id, next] = [rig.addTicket(), rig.addTicket()];
  rig.script(id, [turn()]);
  rig.script(next, [`until [ -f ${rig.probe}/go ]; do sleep 0.1; done; exit 0`]);
  rig.watch();
  await expect.poll(() => [rig.state(id), rig.state(next)]).toEqual(["needs-input", "working"]);

  expect((await rig.crew("resume", id)).stdout).toContain("waiting for a slot");
  await rig.machine.run(["touch", `${rig.probe}/go`]);

  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect([github.pullRequests.length, rig.prompts(id).length]).toEqual([1, 1]);
});

test("with approval, nothing is pushed until a person approves that very commit", async () => {
  const rig = await useRig({ files: GATED, config: { delivery: "approve" } });
  const id = rig.addTicket();
  rig.script(id, [turn("work.txt", "first"), turn("work.txt", "second")]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("awaiting-approval");
  expect((await rig.crew("diff", id)).stdout).toContain("+first");

  await rig.crew("reject", id, "Say second");
  await expect
    .poll(async () => [await rig.stateAfterPass(id), rig.prompts(id).length])
    .toEqual(["awaiting-approval", 2]);
  expect(rig.prompts(id)[1]).toContain("Say second");

  await rig.machine.git(rig.worktree(id), "commit", "--allow-empty", "-m", "By a person, unchecked");
  expect((await rig.crew("approve", id)).exitCode).not.toBe(0);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("awaiting-approval");
  expect(await remoteTip(rig, id)).toBe("");

  expect((await rig.crew("approve", id)).exitCode).toBe(0);
  expect(await remoteTip(rig, id)).toBe(rig.record(id).head);
  expect(rig.linear.statusOf(id)).toBe("In Review");
  expect((await rig.crew("approve", id)).exitCode).toBe(2);
});

test("branch delivery pushes nothing, and frees the slot in a team with no review status", async () => {
  const states = { Todo: "unstarted", "In Progress": "started", Done: "completed" };
  const rig = await useRig({
    linear: { states },
    config: { delivery: "branch", orchestrator: { maximumInProgress: 1 } },
  });
  const [id, next] = [rig.addTicket(), rig.addTicket()];
  rig.script(id, [turn()]);
  await expect.poll(() => rig.stateAfterPass(next)).toBe("working");
  expect([rig.state(id), rig.linear.statusOf(id), await remoteTip(rig, id)]).toEqual(["in-review", "In Progress", ""]);
});

test("status says when live runs change the same files, and whether they would conflict", async () => {
  const rig = await useRig({ files: { "list.txt": "1\n2\n3\n4\n5\n6\n7\n8\n" } });
  const edits = ["s/1/one/", "s/1/uno/", "s/8/eight/"];
  const ids = edits.map(() => rig.addTicket());
  for (const [index, id] of ids.entries()) rig.script(id, [`sed -i ${edits[index]} list.txt; git commit -qam Edit`]);
  await rig.crew("run");

  await expect
    .poll(async () => (await rig.status()).runs[0].overlaps)
    .toEqual([
      { ticket: ids[1], files: ["list.txt"], conflict: true },
      { ticket: ids[2], files: ["list.txt"], conflict: false },
    ]);
  expect((await rig.crew("status")).stdout).toContain("they would conflict");
});

test("a pull request that was merged before crew heard that it was open still ends the ticket", async () => {
  const rig = await useRig({ config: { orchestrator: { retryDelaySeconds: 2 } } });
  const github = await serveOnGithub(rig);
  github.fail("drop-reply", { operation: "Create" });
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  await expect.poll(async () => (await rig.crew("run")) && github.pullRequests).toHaveLength(1);
  await github.merge(github.pullRequests[0], { squash: true });
  await expect.poll(async () => (await rig.crew("run")) && rig.linear.statusOf(id)).toBe("Done");
  expect(github.pullRequests).toHaveLength(1);
});
