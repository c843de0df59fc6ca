import { expect } from "vitest";
import type { Rig } from "./crew-rig.ts";
import { finding, GATED, NO_FINDINGS, serveOnGithub, turn } from "./delivery-rig.ts";
import { useRig } from "./use-rig.ts";

/**
 * A ticket's whole life: a gate fails, a finding, a pull request, a red check, a review comment, the merge, and the
 * start of the ticket that it blocked. `drive` gives what is to be called between looks.
 */
export async function wholeJourney(drive: (rig: Rig) => () => unknown) {
  const rig = await useRig({
    files: GATED,
    config: { team: { reviewer: { agent: "reviewer" } }, orchestrator: { pollIntervalMilliseconds: 500 } },
  });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket({ title: "Add the work" });
  const blocked = rig.addTicket({ blockedBy: [id] });
  rig.script(
    id,
    ["broken", "mended", "renamed", "green", "tidy"].map((content) => turn("work.txt", content)),
  );
  // By what it is shown, since a crash may have it started twice on one commit.
  rig.script(id, [`if grep -q mended work.txt; then ${finding("major")}; fi; ${NO_FINDINGS}`], "reviewer");
  const step = drive(rig);
  const until = (read) => expect.poll(() => Promise.resolve(step()).then(read), { timeout: 300_000 });
  const delivered = async () =>
    rig.state(id) === "in-review" &&
    (await rig.machine.git(rig.repository.remote, "show", `${rig.branch(id)}:work.txt`));

  await until(() => rig.linear.statusOf(id)).toBe("In Review");
  const [pullRequest] = github.pullRequests;
  expect(pullRequest).toMatchObject({ isDraft: true, title: `${id}: Add the work`, headRefName: rig.branch(id) });
  expect(pullRequest.body).toMatch(/Ticket: \[.*Summary.*round 3.*`test`.*passed.*reviewer.*Usage/s);
  expect(await delivered()).toBe("renamed");

  await github.setCheck(pullRequest, { name: "ci", conclusion: "FAILURE", log: "the log's last line" });
  await until(delivered).toBe("green");

  await github.setCheck(pullRequest, { name: "ci", conclusion: "SUCCESS" });
  github.resolveThread(github.addThread(pullRequest, { body: "Settled already" }));
  github.addThread(pullRequest, { body: "A stranger's orders", association: "NONE" });
  github.addThread(pullRequest, { body: "Please tidy this", path: "work.txt", line: 1 });
  await until(delivered).toBe("tidy");

  await github.merge(pullRequest, { squash: true, deleteBranch: true });
  await until(() => [rig.record(id), rig.linear.statusOf(blocked), rig.prompts(blocked).length]).toEqual([
    undefined,
    "In Progress",
    1,
  ]);

  expect(rig.prompts(id)).toEqual([
    expect.stringContaining("Add the work"),
    expect.stringMatching(/gate "test" failed.*checking/s),
    expect.stringContaining("[major] work.txt:1: Wrong name"),
    expect.stringContaining("the log's last line"),
    expect.stringMatching(/^(?!.*(stranger|Settled)).*work.txt:1.*Please tidy this/s),
  ]);
  expect([rig.linear.statusOf(id), github.pullRequests.length, rig.linear.comments(id).length]).toEqual(["Done", 1, 1]);
  expect(rig.linear.links(id)).toMatchObject([{ url: pullRequest.url }]);
  expect(await rig.machine.git(rig.worktree(blocked), "show", "HEAD:work.txt")).toBe("tidy");
  expect(
    await rig.machine.git(rig.repository.clone, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/crew"),
  ).toBe(["refs/heads/main", `refs/heads/${rig.branch(blocked)}`].sort().join("\n"));
  expect((await rig.crew("journal", "verify")).exitCode).toBe(0);
  return rig;
}
