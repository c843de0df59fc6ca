import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { GATED, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { startFakeGithub } from "../support/fake-github.ts";
import { useRig } from "../support/use-rig.ts";

/** Shell text for a turn that ends on these words. */
const saying = (words: string) => `cat <<'WORDS'\n${words}\nWORDS\nexit 0`;

async function delivered(turns: string[], config = {}) {
  const rig = await useRig({ files: GATED, config });
  const github = await startFakeGithub(rig.machine);
  const served = await github.serve(rig.repository);
  const id = rig.addTicket();
  rig.script(id, turns);
  const watch = rig.watch();
  await expect.poll(() => rig.record(id)?.ci).toBe("none");
  const count = (operation: string) => github.requests.filter((each) => each.operation === operation).length;
  /** Until crew has had the time to act on all that GitHub now shows. */
  async function looked() {
    const before = count("Follow");
    await expect.poll(() => count("Follow")).toBeGreaterThan(before + 2);
  }
  return { rig, github, served, id, watch, count, looked, pr: github.pullRequests[0] };
}

test("a pull request follows the repository's template, habit and settings, and the user's over those", async () => {
  const settings = `pullRequest:
  branch: "{{user}}/work/{{ticket}}-{{title}}"
  labels: theirs
  reviewers: [ana, "@acme/web", operator, nobody]
  ready: when-green
`;
  const rig = await useRig({
    files: {
      ".crew.yaml": GATED[".crew.yaml"] + settings,
      ".github/PULL_REQUEST_TEMPLATE.md": "\ufeff## What\r\n<!-- TEMPLATE-HINT -->\r\n## Risk\r\n",
    },
    config: { pullRequest: { labels: ["crew"] } },
  });
  for (const subject of ["feat: one", "fix(cart): two"]) await rig.repository.push({ "a.txt": subject }, subject);
  const github = await startFakeGithub(rig.machine);
  (await github.serve(rig.repository)).roles = { ana: "write" };
  const id = rig.addTicket({ title: "Round the cart's total." });
  const filled = `## What\n**Rounds** it, for @ana. Fixes #12\n${"- a line\n".repeat(40)}## Risk\nNone: \`@Keep\``;
  const work = "echo 1 >work.txt; git add -A; git commit -qm 'fix(cart): round'";
  rig.script(id, [`${work}\n${saying(`Chatter\n<pull-request>\n${filled}\n</pull-request>\nIt is rounded.`)}`]);
  const watch = rig.watch();
  await expect.poll(() => rig.record(id)?.ci).toBe("none");

  const [pr] = github.pullRequests;
  const branch = `${rig.machine.host().user}/work/${id.toLowerCase()}-round-the-cart-s-total`;
  expect(rig.prompts(id)[0]).toContain("\n## What\n<!-- TEMPLATE-HINT -->\n## Risk\n");
  expect(pr).toMatchObject({
    title: `fix(cart): round the cart's total (${id})`,
    headRefName: branch,
    labels: ["crew"],
    reviewers: ["ana", "team web"],
    isDraft: true,
  });
  expect(pr.body).toContain("\n\n## What\n**Rounds** it, for @&#8203;ana. F&#8203;ixes #12\n- a line");
  expect(pr.body).toContain("## Risk\nNone: `@Keep`\n\n## Checks");
  expect(watch.output()).toMatch(/could not be given the reviewer nobody: Reviews may only/);
  expect(watch.output()).not.toContain("reviewer operator");

  await github.setCheck(pr, { name: "test", conclusion: null });
  await expect.poll(() => rig.record(id).ci).toBe("pending");
  expect(pr.isDraft).toBe(true);
  await github.setCheck(pr, { name: "test", conclusion: "SUCCESS" });
  await expect.poll(() => [pr.isDraft, rig.record(id).readied]).toEqual([false, true]);
  expect((await rig.crew("status", id)).stdout).toMatch(/CI +green/);

  // What a person undoes stays undone.
  Object.assign(pr, { isDraft: true, labels: [] });
  rig.script(id, [turn(), turn("more.txt")]);
  await rig.crew("send", id, "More");
  await expect.poll(() => [pr.body.includes("round 2"), rig.record(id).ci]).toEqual([true, "none"]);
  await github.setCheck(pr, { name: "test", conclusion: "SUCCESS" });
  await expect.poll(() => rig.record(id).ci).toBe("green");
  await watch.signal("SIGTERM");
  await rig.crew("run");
  expect(pr).toMatchObject({ isDraft: true, labels: [], body: expect.stringContaining("## Risk") });

  // With its record lost, the run's branch is still known for its own.
  writeFileSync(rig.recordPath(id), "{");
  expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
  expect(await rig.machine.git(rig.repository.clone, "branch", "--list", branch)).toBe("");
});

test("a title's template is used, and a pull request can be ready at once", async () => {
  const rig = await useRig({
    config: { pullRequest: { title: "[{{ticket}}] {{type}}: {{title}}", ready: "at-once" } },
  });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket({ title: "Crash on {{type}}" });
  rig.script(id, [turn()]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(github.pullRequests).toMatchObject([
    { title: `[${id}] fix: Crash on {{type}}`, isDraft: false, headRefName: rig.branch(id) },
  ]);
});

test("the team's comments reach the agent and no outsider's, and each gets one reply, across a crash", async () => {
  const answers = [1, 2, 3, 4, 5].map((number) => `REPLY ${number}: Answer ${number}, @ana`).join("\n");
  const { rig, github, served, id, watch, looked, pr } = await delivered(
    [
      `${commit()}\n${saying("The summary")}`,
      `${commit("work.txt", "better")}\n${saying(answers)}`,
      saying("It is needed."),
    ],
    { trustedBots: ["Rabbit[bot]"] },
  );
  await watch.signal("SIGKILL");
  served.roles = { private: "maintain" };
  const solo = { author: "operator", association: "CONTRIBUTOR" };
  github.addReview(pr, { body: "SOLO-REVIEW", state: "COMMENTED", ...solo });
  const comment = github.addComment(pr, { body: "SOLO-COMMENT", ...solo });
  github.addComment(pr, { body: "PRIVATE-MEMBER", author: "private", association: "CONTRIBUTOR" });
  const threads = [
    github.addThread(pr, { body: "LISTED-BOT", author: "rabbit", bot: true, association: "NONE" }),
    github.addThread(pr, { body: "FIRST" }),
  ];
  github.addReply(threads[1], { body: "SECOND" });
  const outsiders = [
    { body: "OUTSIDER", author: "mallory", association: "CONTRIBUTOR" },
    { body: "OUTSIDER", author: "rabbit", association: "NONE" },
    { body: "OUTSIDER", author: "other", bot: true },
  ];
  for (const outsider of outsiders) {
    github.addComment(pr, outsider);
    github.addReview(pr, { ...outsider, state: "COMMENTED" });
    github.addReply(threads[1], outsider);
  }

  // GitHub takes the first reply, and crew dies before it hears so.
  const doomed = rig.watch();
  await new Promise((resolve) => github.before("Reply", () => doomed.signal("SIGKILL").then(resolve)));
  rig.watch();
  const replies = () =>
    [pr.comments, ...threads.map(({ comments }) => comments)].map((comments) =>
      comments
        .filter(({ body }) => body.startsWith("<!--"))
        .map(({ body }) => /Answer \d|It is needed/.exec(body)?.[0]),
    );
  await expect.poll(() => rig.record(id).replies).toEqual([]);
  await looked();
  expect(replies()).toEqual([["Answer 1", "Answer 2", "Answer 3"], ["Answer 4"], ["Answer 5"]]);
  expect(pr.comments.at(-2)?.body).toContain(`In reply to ${comment.url}`);
  expect(threads[1].comments.at(-1)?.body).toMatch(new RegExp(`@&#8203;ana.*pushed ${rig.record(id).head}`, "s"));
  expect(rig.prompts(id)).toHaveLength(2);
  expect(rig.prompts(id)[1]).toMatch(
    /\[1].*SOLO-REVIEW.*\[2].*SOLO-COMMENT.*\[3].*PRIVATE-MEMBER.*\[4].*LISTED-BOT.*\[5].*FIRST.*\[5].*SECOND/s,
  );
  expect((await rig.crew("status", id)).stdout).toMatch(/mallory, rabbit, other\[bot]/);

  github.addReply(threads[1], { body: `> ${threads[1].comments.at(-1)?.body}\n\nBut why?`, ...solo });
  await expect.poll(() => replies()[2]).toEqual(["Answer 5", "It is needed"]);
  await looked();
  expect(threads[1].comments.at(-1)?.body).toContain("made no commit");
  expect(rig.prompts(id)).toHaveLength(3);
  expect(rig.prompts(id).join()).not.toContain("OUTSIDER");
  expect(pr.body).toMatch(/^(?!.*(Answer|needed)).*The summary/s);
});

test("a failed check is run again once before the agent hears of it, and one that timed out counts", async () => {
  const { rig, github, served, id, count, looked, pr } = await delivered([
    turn(),
    turn("work.txt", "quick"),
    turn("work.txt", "mended"),
  ]);
  await github.setCheck(pr, { name: "slow", conclusion: null });
  await github.setCheck(pr, { name: "flaky", conclusion: "FAILURE", onRerun: "SUCCESS" });
  await looked();
  expect([rig.record(id).ci, count("Rerun")]).toEqual(["red", 0]);
  expect((await rig.crew("status")).stdout).toContain("CI is red");
  github.fail("drop-reply", { operation: "Rerun" });
  await github.setCheck(pr, { name: "slow", conclusion: "SUCCESS" });
  await expect.poll(() => rig.record(id).ci).toBe("green");
  expect([rig.prompts(id).length, count("Rerun")]).toEqual([1, 1]);

  await github.setCheck(pr, { name: "hangs", conclusion: "CANCELLED", workflow: "Long", log: "TIME-IS-UP" });
  await expect.poll(() => [rig.prompts(id).length, rig.record(id).ci]).toEqual([2, "none"]);
  expect(rig.prompts(id)[1]).toMatch(/TIME-IS-UP.*time limit/s);
  expect(count("Rerun")).toBe(2);

  // As from a fork, where the user may run nothing again.
  served.permission = "READ";
  await github.setCheck(pr, { name: "test", conclusion: "FAILURE", log: "NO-SECOND-TRY" });
  await expect.poll(() => rig.prompts(id)[2]).toContain("NO-SECOND-TRY");
});

test("checks that the token cannot read are unknown wherever the run is shown, and doctor says why", async () => {
  const { rig, github, served, id, looked, pr } = await delivered([turn()], { pullRequest: { ready: "when-green" } });
  served.hides = "check-runs";
  await github.setCheck(pr, { name: "test", conclusion: "FAILURE" });
  await github.setCheck(pr, { name: "cla", conclusion: "SUCCESS", status: true });
  await looked();
  expect([rig.record(id).ci, pr.isDraft]).toEqual(["unknown", true]);
  for (const command of [["status"], ["status", id], ["inbox"], ["status", "--since", "1h"]]) {
    expect((await rig.crew(...command)).stdout).toContain("CI is unknown");
  }
  expect(JSON.stringify(rig.linear.comments(id))).toContain("CI is unknown");
  expect((await rig.crew("doctor")).stdout).toMatch(/acme\/shop checks.*hidden from this login.*fine-grained/s);
});
