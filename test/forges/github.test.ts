import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openGithub } from "../../src/adapters/forges/github/github.ts";
import { startFakeGithub } from "../support/fake-github.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";
import { pushWork } from "./forges.ts";

const SHOP = { host: "github.com", owner: "acme", name: "shop" };
const REQUEST = {
  branch: "work",
  commit: "0".repeat(40),
  base: "main",
  title: "@/etc/hosts $(id) {owner}",
  body: 'It "works" `now` ✓',
};

async function setUp() {
  const machine = useMachine();
  // CREW_TEST_GH names the folder of another version of gh.
  if (process.env.CREW_TEST_GH) machine.env.PATH = `${process.env.CREW_TEST_GH}:${machine.env.PATH}`;
  const github = await startFakeGithub(machine);
  const repository = await createRepository(machine);
  const served = await github.serve(repository);
  const push = (text: string) => pushWork(machine, repository, text);
  const head = await push("first");
  const operations = () => github.requests.splice(0).map(({ operation }) => operation);
  return { machine, github, repository, served, push, head, operations, forge: openGithub(machine.host()) };
}

async function setUpOpen() {
  const world = await setUp();
  const pr = await world.github.openPullRequest(world.repository, { headRefName: "work" });
  const ref = { repository: SHOP, number: pr.number, url: pr.url };
  return { ...world, pr, ref, look: async () => (await world.forge.follow([ref])).get(ref.url) };
}

describe("open", () => {
  test("makes one draft, ignoring a fork's and an old one, and updates only its own part", async () => {
    const { github, repository, forge, operations } = await setUp();
    await github.closePullRequest(await github.openPullRequest(repository, { headRefName: "work" }));
    await github.openPullRequest(repository, { headRefName: "work", fork: true });
    const ref = await forge.open(SHOP, REQUEST);
    const pr = github.pullRequests[2];
    expect(ref).toEqual({ repository: SHOP, number: 3, url: pr.url });
    expect(pr).toMatchObject({ title: REQUEST.title, isDraft: true, body: expect.stringContaining(REQUEST.body) });

    Object.assign(pr, { title: "Theirs", body: `${pr.body}\nA note`.replaceAll("\n", "\r\n") });
    expect(await forge.open(SHOP, REQUEST)).toEqual(ref);
    expect(operations()).toEqual(["Find", "Create", "Find"]);
    await forge.open(SHOP, { ...REQUEST, body: "Newer" });
    expect(pr).toMatchObject({ title: "Theirs", body: expect.stringMatching(/^<!--.*\nNewer\n.*\r\nA note$/) });
  });

  test("opens a fork's branch on upstream, adopts only its own, and follows it to the merge", async () => {
    const { machine, github, repository, served, forge } = await setUp();
    served.permission = "READ";
    const fork = Object.assign(await github.fork(repository, "me/shop", "mine"), { ofOrganisation: true });
    await machine.git(repository.clone, "commit", "-q", "--allow-empty", "-m", "Only in the fork");
    await machine.git(repository.clone, "push", "-q", "mine", "HEAD:work");
    const commit = await machine.git(repository.clone, "rev-parse", "HEAD");
    for (const fork of [true, false]) await github.openPullRequest(repository, { headRefName: "work", fork });
    const head = { ...SHOP, owner: "me" };
    const ref = await forge.open(SHOP, { ...REQUEST, head, commit });
    expect(await forge.open(SHOP, { ...REQUEST, head, commit })).toEqual(ref);
    expect(github.pullRequests).toMatchObject([{ body: "" }, { body: "" }, { url: ref.url, repository: served, fork }]);
    await github.merge(github.pullRequests[2], { deleteBranch: true });
    expect((await forge.follow([ref])).get(ref.url)).toMatchObject({ state: "merged", head: commit });
    expect(await forge.open(SHOP, { ...REQUEST, head, commit })).toEqual(ref);
    expect((await forge.check([{ ...SHOP, head }])).filter(({ result }) => result !== "pass")).toEqual([]);
    await expect(forge.open(SHOP, { ...REQUEST, head: { ...head, name: "gone" } })).rejects.toThrow("read me/gone");
  });

  test("fits the limits, and does without a draft where there are none", async () => {
    const { github, served, forge } = await setUp();
    served.drafts = false;
    await forge.open(SHOP, { ...REQUEST, title: "t".repeat(300), body: "🙂".repeat(70_000) });
    expect(github.pullRequests).toMatchObject([{ isDraft: false, body: expect.stringContaining("Cut short") }]);
  });

  test("adopts one that was opened meanwhile", async () => {
    const { github, repository, forge } = await setUp();
    github.before("Create", () => github.openPullRequest(repository, { headRefName: "work", body: "By the agent" }));
    expect(await forge.open(SHOP, REQUEST)).toMatchObject({ number: 1 });
    expect(github.pullRequests).toMatchObject([{ body: expect.stringMatching(/works.*By the agent$/s) }]);
  });

  test("is safe to repeat after a lost reply, and names what GitHub refuses", async () => {
    const { github, forge } = await setUp();
    github.fail("drop-reply", { operation: "Create" });
    await expect(forge.open(SHOP, REQUEST)).rejects.toMatchObject({ kind: "unavailable" });
    expect(github.pullRequests).toHaveLength(1);
    expect(await forge.open(SHOP, REQUEST)).toMatchObject({ number: 1 });
    await expect(forge.open(SHOP, { ...REQUEST, branch: "main" })).rejects.toThrow("No commits between");
    await expect(forge.open({ ...SHOP, name: "gone" }, REQUEST)).rejects.toThrow("Could not read acme/gone");
  });
});

describe("follow", () => {
  test("asks once for twenty, and a missing one loses no other", async () => {
    const { github, repository, forge, ref, operations } = await setUpOpen();
    const refs = [{ ...ref, number: 99, url: "a" }, { ...ref, repository: { ...SHOP, name: "gone" }, url: "b" }, ref];
    while (refs.length < 22) {
      const { number, url } = await github.openPullRequest(repository, { headRefName: "work" });
      refs.push({ repository: SHOP, number, url });
    }
    expect([...(await forge.follow(refs)).keys()]).toEqual(refs.slice(2).map(({ url }) => url));
    expect(await forge.follow([])).toEqual(new Map());
    expect(operations()).toEqual(["Follow"]);
  });

  test("an old red commit and a resolved thread are no feedback", async () => {
    const { github, pr, push, look, head: old } = await setUpOpen();
    await github.setCheck(pr, { name: "test", conclusion: "FAILURE" });
    github.resolveThread(github.addThread(pr, { body: "Done with" }));
    const head = await push("second");
    await github.setCheck(pr, { name: "test", conclusion: "SUCCESS" });
    const quiet = {
      state: "open",
      head,
      draft: false,
      ci: "green",
      unheard: [],
      conflicting: false,
      failingChecks: [],
      comments: [],
    };
    expect(await look()).toEqual(quiet);
    pr.lastListedCommit = old;
    expect(await look()).toEqual({ ...quiet, ci: "pending" });
  });

  test("reports each check's latest attempt, in both shapes", async () => {
    const { github, pr, look } = await setUpOpen();
    for (const check of [
      { name: "flaky", conclusion: "FAILURE" },
      { name: "flaky", conclusion: "SUCCESS" },
      { name: "rerun", conclusion: "FAILURE" },
      { name: "rerun", conclusion: null },
      { name: "test", conclusion: "TIMED_OUT", workflow: "Slow" },
      { name: "test", conclusion: "SUCCESS" },
      { name: "cancelled", conclusion: "CANCELLED" },
      { name: "sibling", conclusion: "CANCELLED", workflow: "Slow" },
      { name: "skipped", conclusion: "SKIPPED" },
      { name: "ci/wait", conclusion: null, status: true },
      { name: "ci/lint", conclusion: "ERROR", status: true, summary: "3 problems" },
    ]) {
      await github.setCheck(pr, check);
    }
    expect((await look())?.failingChecks).toMatchObject([
      { name: "test", logId: expect.any(String) },
      { name: "cancelled", cancelled: true },
      { name: "ci/lint", logId: undefined, summary: "3 problems" },
    ]);
  });

  test("calls checks green only when all that can be known of them is", async () => {
    const { github, served, pr, look } = await setUpOpen();
    const ci = async () => (await look())?.ci;
    await github.setCheck(pr, { name: "on ready", conclusion: "SKIPPED" });
    expect(await ci()).toBe("none");
    await github.setCheck(pr, { name: "test", conclusion: "SUCCESS" });
    for (const [conclusion, state] of [
      [null, "pending"],
      ["ACTION_REQUIRED", "pending"],
      ["STARTUP_FAILURE", "unknown"],
      ["SUCCESS", "green"],
    ] as const) {
      pr.suites = [{ workflow: "With no job yet", conclusion }];
      expect(await ci()).toBe(state);
    }
    for (const hides of ["check-runs", "rollup", undefined] as const) {
      served.hides = hides;
      expect(await ci()).toBe(hides ? "unknown" : "green");
    }
    await github.setCheck(pr, { name: "test", conclusion: "STALE" });
    expect(await ci()).toBe("unknown");
  });

  test("asks once what access a seeming outsider has, and again if that went unanswered", async () => {
    const { github, served, pr, look, operations } = await setUpOpen();
    served.roles = { writer: "write", triager: "triage", reader: "read" };
    for (const author of ["writer", "writer", "triager", "reader"]) {
      github.addComment(pr, { body: author, author, association: "CONTRIBUTOR" });
    }
    github.fail("server-error", { operation: "Permission" });
    expect(await look()).toMatchObject({ comments: [{ text: "triager" }], unheard: ["writer", "reader"] });
    operations();
    expect(await look()).toMatchObject({ comments: { length: 3 }, unheard: ["reader"] });
    expect(operations()).toEqual(["Follow", "Permission"]);
  });

  test("passes on only what trusted people have submitted and still stand by", async () => {
    const { github, pr, look } = await setUpOpen();
    const thread = github.addThread(pr, { body: "Rename it", path: "a.ts", line: 7 });
    github.addReply(thread, { body: "stranger", association: "CONTRIBUTOR" });
    github.addReply(thread, { body: "bot", bot: true });
    github.addReply(thread, { body: "unsent", state: "PENDING" });
    github.addReply(thread, { body: "hidden", minimized: true });
    const theirs = github.addThread(pr, { body: "stranger", association: "NONE", line: null });
    github.addReply(theirs, { body: "Do fix", association: "OWNER" });
    github.addReview(pr, { body: "withdrawn", author: "a" });
    github.addReview(pr, { body: "fine", author: "a", state: "APPROVED" });
    github.addReview(pr, { body: "Add tests", author: "b", association: "COLLABORATOR" });
    github.addReview(pr, { body: "remark", author: "b", state: "COMMENTED" });
    github.addReview(pr, { body: "dismissed", author: "c", state: "DISMISSED" });
    github.addReview(pr, { body: "stranger", author: "d", association: "NONE" });
    expect((await look())?.comments).toMatchObject([
      { text: "Add tests", author: "b", path: undefined },
      { text: "remark" },
      { text: "Rename it", path: "a.ts", line: 7 },
      { text: "Do fix", line: undefined },
    ]);
  });

  test("pages every list that overflows, and never gives half an answer", async () => {
    const { github, pr, head, look } = await setUpOpen();
    for (let at = 0; at < 130; at++) {
      github.addReview(pr, { body: "review" });
      github.addThread(pr, { body: "thread" });
      github.addComment(pr, { body: "comment" });
      await github.setCheck(pr, { name: `job ${at}`, conclusion: "FAILURE", commit: head });
    }
    for (let at = 0; at < 30; at++) github.addReply(pr.threads[129], { body: "reply" });
    const found = await look();
    expect([found?.comments.length, found?.failingChecks.length]).toEqual([420, 130]);
    github.fail("server-error", { operation: "More" });
    await expect(look()).rejects.toMatchObject({ kind: "unavailable" });
  });

  test("sees a conflict, a close and a merge", async () => {
    const { machine, github, repository, pr, head, look } = await setUpOpen();
    await repository.push({ "README.md": "other" });
    expect(await look()).toMatchObject({ conflicting: true });
    await repository.push({ "README.md": "# shop\n" });
    await github.closePullRequest(pr);
    expect(await look()).toMatchObject({ state: "closed" });
    pr.state = "OPEN";
    await github.merge(pr, { squash: true, deleteBranch: true });
    expect(await look()).toMatchObject({ state: "merged", head });
    expect(await machine.git(repository.remote, "show", "main:README.md")).toBe("first");
  });

  test("says whether and when to try again", async () => {
    const { github, look } = await setUpOpen();
    github.fail("rate-limit");
    await expect(look()).rejects.toMatchObject({ kind: "rate-limited", retryAt: github.resetAt });
    github.fail("secondary-rate-limit");
    const earliest = Date.now() + 90_000;
    await expect(look()).rejects.toSatisfy(({ retryAt }) => retryAt >= earliest && retryAt < github.resetAt);
    github.fail("server-error");
    await expect(look()).rejects.toMatchObject({ kind: "unavailable" });
    await github.close();
    await expect(look()).rejects.toMatchObject({ kind: "unavailable" });
  });
});

test("a log is a clean, bounded tail that ends at the failure", async () => {
  const { github, forge, pr, look } = await setUpOpen();
  const noise = `${"x".repeat(5000)}\n`.repeat(1000);
  const log = `${noise}\x1b[31mFAIL\x1b[0m cart\r\n##[error]Exit code 1.\n${noise}Post job cleanup.\n##[error]Later`;
  await github.setCheck(pr, { name: "long", conclusion: "FAILURE", log });
  await github.setCheck(pr, { name: "short", conclusion: "FAILURE", log: "one\ntwo" });
  await github.setCheck(pr, { name: "expired", conclusion: "FAILURE" });
  const checks = (await look())?.failingChecks ?? [];
  const [long, short, expired] = await Promise.all(checks.map((check) => forge.checkLog(SHOP, check)));
  expect(long?.slice(-32)).toBe("x\nFAIL cart\n##[error]Exit code 1.".slice(-32));
  expect(long?.length).toBeLessThanOrEqual(16_000);
  expect([short, expired]).toEqual(["one\ntwo", undefined]);
});

test("check names what is missing, with a remedy", async () => {
  const { machine, served, forge } = await setUp();
  const results = async (...repositories: (typeof SHOP)[]) =>
    (await openGithub(machine.host()).check(repositories)).map(({ result, detail }) => `${result}: ${detail}`).slice(1);
  expect(await forge.check([])).toEqual([]);
  expect(await results(SHOP, SHOP, { ...SHOP, name: "gone" })).toEqual([
    "pass: logged in as operator",
    "pass: writable",
    "pass: none has run lately, so none could be read",
    "fail: not found, or hidden from this login",
  ]);
  served.permission = "READ";
  expect(await results(SHOP)).toContain("fail: read-only for this login");
  for (const token of ["wrong", ""]) {
    machine.env.GH_TOKEN = token;
    expect(await results(SHOP)).toEqual([expect.stringContaining("fail: gh is not logged in")]);
  }
  machine.env.PATH = join(machine.root, "bin");
  const without = openGithub(machine.host());
  expect(await without.check([SHOP])).toMatchObject([{ result: "fail", detail: "not installed" }]);
  await expect(without.open(SHOP, REQUEST)).rejects.toMatchObject({ remedy: expect.stringContaining("Install") });
});
