import { createHmac } from "node:crypto";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { LinearClient } from "../../src/adapters/trackers/linear/client.ts";
import { ensureLabels, missingLabels } from "../../src/adapters/trackers/linear/labels.ts";
import { readProject } from "../../src/adapters/trackers/linear/project.ts";
import { listenForWebhooks } from "../../src/adapters/trackers/linear/webhook.ts";
import { explain } from "../../src/domain/errors.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { follow, linearRig, them, us } from "./rigs.ts";

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const containing = (text: string) => expect.stringContaining(text);

test("32 launches take three round trips, and set the configured started state", async () => {
  const { linear, tracker, add } = await linearRig();
  times(600, () => add({ status: "Done" }));
  times(32, () => add());
  const { tickets } = await tracker.list([]);
  await Promise.all(
    tickets.map(async (ticket) => {
      await Promise.all([tracker.claim(ticket, us, "", 1), tracker.context(ticket)]);
      await tracker.move(ticket, "inProgress");
    }),
  );
  expect(linear.requests.map(({ operation }) => operation).sort()).toEqual(["Board", "Context", "Write", "Write"]);
  expect(tickets.map(({ id }) => linear.statusOf(id))).toEqual(times(32, () => "In Progress"));
});

test("one refused write does not fail the rest of its batch", async () => {
  const { linear, tracker, add } = await linearRig();
  times(5, () => add());
  const { tickets } = await tracker.list([]);
  await tracker.claim(tickets[1], them, "", 1);
  linear.purge(tickets[3].id);
  const results = await Promise.allSettled(tickets.map((ticket) => tracker.claim(ticket, us, "", 1)));
  expect(results.map((result) => result.value?.won)).toEqual([true, false, true, undefined, true]);
});

test("every list is paged to its end", async () => {
  const { linear, tracker, add } = await linearRig({ pageLimit: 3 });
  times(12, (index) => linear.addTeam(`T${index}`));
  const others = times(60, () => add({ status: "Done" }));
  const ticket = add({
    team: "T11",
    labels: [...times(60, (index) => `l${index}`), "Agent/Codex"],
    blockedBy: [others[0].id],
    relatedTo: others.map(({ id }) => id),
  });
  times(7, () => add());
  times(7, (index) => linear.addComment(others[0].id, `@crew ${index}`));
  const { tickets, messages } = await tracker.list(others.flatMap((each) => follow(each)));
  expect([tickets.length, messages.length]).toEqual([68, 7]);
  const found = tickets.find(({ id }) => id === ticket.id);
  expect([found.labels.length, found.blockers.length, found.problem]).toEqual([61, 1, undefined]);
  expect(found.labels).toContain("agent-codex");
});

test("5,000 tickets take a request per hundred", async () => {
  const { linear, tracker, add } = await linearRig();
  times(5000, () => add());
  expect((await tracker.list([])).tickets).toHaveLength(5000);
  expect(linear.requests).toHaveLength(51);
}, 60_000);

test("a followed ticket is read wherever it went", async () => {
  const { linear, open, add } = await linearRig();
  const tracker = await open({ assignee: "me" });
  const runs = times(5, () => add({ assignee: "me" }));
  add({ assignee: "other" });
  expect((await tracker.list([])).tickets.map(({ onBoard }) => onBoard)).toEqual(times(5, () => true));
  linear.archive(runs[0].id);
  linear.delete(runs[1].id);
  linear.moveToTeam(runs[2].id, "OPS");
  linear.update(runs[3].id, { assignee: "other" });
  linear.purge(runs[4].id);
  await tracker.move(runs[2], "inProgress");
  expect(linear.statusOf("OPS-1")).toBe("In Progress");
  const { tickets } = await tracker.list([...runs, { id: "from-markdown" }].flatMap((run) => follow(run)));
  expect(tickets.map(({ identifier }) => identifier).sort()).toEqual(["ENG-1", "ENG-2", "ENG-4", "OPS-1"]);
  expect(tickets.some(({ onBoard }) => onBoard)).toBe(false);
});

test("reads travel together, and find a ticket wherever it went", async () => {
  const { linear, tracker, add } = await linearRig();
  const runs = times(32, () => add());
  linear.archive(runs[0].id);
  linear.moveToTeam(runs[1].id, "OPS");
  linear.purge(runs[2].id);
  const tickets = await Promise.all(runs.map((run) => tracker.read(run)));
  expect(tickets.slice(0, 4).map((ticket) => ticket?.identifier)).toEqual(["ENG-1", "OPS-1", undefined, "ENG-4"]);
  await tracker.move(runs[3], "inProgress");
  expect(linear.requests.map(({ operation }) => operation)).toEqual(["Tickets", "Write"]);
  linear.setStatus("ENG-4", "In QA");
  expect(linear.moves("ENG-4")).toEqual([
    { by: "crew", from: "Todo", to: "In Progress" },
    { by: "person", from: "In Progress", to: "In QA" },
  ]);
});

test("a status in which work has not begun is backlog, unless the config names it", async () => {
  const states = { Triage: "triage", Icebox: "backlog", Next: "unstarted", Todo: "backlog", "In Review": "unstarted" };
  const { tracker, add } = await linearRig({ states });
  const tickets = await Promise.all(Object.keys(states).map((status) => tracker.read(add({ status }))));
  expect(tickets.map(({ status }) => status)).toEqual(["backlog", "backlog", "backlog", "todo", "inReview"]);
});

test("others' claims cost no request of their own", async () => {
  const { linear, tracker, add } = await linearRig();
  linear.addComment(add({ status: "In Progress" }).id, "`crew claim 0123456789ab over you@desk`");
  expect((await tracker.list([])).tickets).toMatchObject([{ idle: true }]);
  expect(await tracker.changed([])).toBe(false);
  expect(linear.requests.map(({ operation }) => operation)).toEqual(["Board", "Probe"]);
});

test("a wrong slug or todo name is an error, not an empty board", async () => {
  const { open, check } = await linearRig();
  const projectSlug = "000000000000";
  const wrongSlug = await open({ projectSlug });
  await expect(wrongSlug.list([])).rejects.toMatchObject({ kind: "input", message: containing("no project") });
  expect((await check({ projectSlug })).at(-1)).toMatchObject({ name: "Linear project", result: "fail" });
  await expect((await open({ statuses: { todo: "Ready" } })).list([])).rejects.toMatchObject({
    kind: "input",
    remedy: containing("Backlog, Todo"),
  });
});

test("a team's missing status holds only its own tickets", async () => {
  const { linear, tracker, add } = await linearRig();
  linear.addTeam("OPS", { Todo: "unstarted", Doing: "started", Done: "completed" });
  linear.addTeam("ART", { Next: "unstarted", "In Progress": "started", Done: "completed" });
  const ops = add({ team: "OPS" });
  add({ team: "ART", status: "Next" });
  add();
  const { tickets } = await tracker.list([]);
  expect(Object.fromEntries(tickets.map((each) => [each.identifier, [each.status, each.problem]]))).toEqual({
    "ENG-1": ["todo", undefined],
    "OPS-1": ["todo", containing("Todo, Doing, Done")],
    "ART-1": ["todo", containing("linear.statuses.todo")],
  });
  expect(await tracker.move(ops, "inReview")).toBe(false);
  await expect(tracker.move(ops, "inProgress")).rejects.toMatchObject({ kind: "input" });
});

test("a rate limit sent as HTTP 400 stops all requests until its reset", async () => {
  const { linear, tracker } = await linearRig({ clockSkewMs: -7_200_000 });
  linear.rateLimit(600_000);
  const error = await tracker.list([]).catch((caught) => caught);
  expect(error.kind).toBe("rate-limited");
  expect(Math.round((error.retryAt - Date.now()) / 60_000)).toBe(10);
  expect(tracker.probeDelayMs()).toBeGreaterThan(500_000);
  await expect(tracker.get("ENG-1")).rejects.toMatchObject({ kind: "rate-limited" });
  expect(linear.requests).toHaveLength(1);
  linear.clearFaults();
  vi.setSystemTime(error.retryAt);
  onTestFinished(() => void vi.useRealTimers());
  expect((await tracker.list([])).tickets).toEqual([]);
});

test.each(["fail", "hang", "drop"] as const)("a claim that meets a %s is safe to repeat", async (kind) => {
  const { linear, tracker, open, add, comments } = await linearRig();
  const ticket = await tracker.get(add().identifier);
  linear.inject({ kind, operation: "commentCreate", times: 9 });
  const hasty = await open({}, kind === "hang" ? { GROUNDCREW_TRACKER_TIMEOUT_MS: "300" } : {});
  await expect(hasty.claim(ticket, us, "", 1)).rejects.toMatchObject({ kind: "unavailable" });
  linear.clearFaults();
  expect(await tracker.claim(ticket, us, "", 1)).toMatchObject({ won: true, attempt: 1 });
  expect(comments(ticket)).toHaveLength(1);
});

test("a write that hangs holds up no later one", async () => {
  const { linear, tracker, add } = await linearRig();
  const [first, second] = times(2, () => add());
  await tracker.list([]);
  linear.inject({ kind: "hang" });
  tracker.move(first, "done").catch(() => {});
  await vi.waitFor(() => expect(linear.requests).toHaveLength(2));
  await tracker.move(second, "done");
  expect([linear.statusOf(first.id), linear.statusOf(second.id)]).toEqual(["Todo", "Done"]);
});

test("only members' replies in the run's thread are messages", async () => {
  const { linear, tracker, add } = await linearRig();
  const ticket = await tracker.get(add().identifier);
  const claim = await tracker.claim(ticket, us, "", 1);
  linear.deleteComment(claim.commentId);
  await tracker.comment(ticket, { claim, claimant: us, body: "Which one?", settled: true });
  const [{ id: parentId }] = linear.comments(ticket.id);
  for (const author of ["me", "member", "guest", "app", "bot", "external", "synced"] as const) {
    linear.addComment(ticket.id, author, { parentId, author });
  }
  linear.addComment(ticket.id, "elsewhere", { parentId: linear.addComment(ticket.id, "thread").id });
  await tracker.noteHold(ticket, "@crew held");
  const { messages } = await tracker.list(follow(ticket, claim.commentId));
  expect(messages.map(({ text }) => text)).toEqual(["me", "member"]);
});

test.each([
  [[], ["me", "member"]],
  [
    ["github[bot]", "APP"],
    ["me", "member", "app", "bot"],
  ],
])("with the bots %j trusted, only the words of %j are read", async (bots, heard) => {
  const { linear, open, add } = await linearRig({ pageLimit: 3 });
  const tracker = await open({}, {}, bots);
  const authors = ["me", "member", "guest", "app", "bot", "external", "synced", "relayed"] as const;
  const blockedBy = authors.map((author) => add({ author, title: `by-${author}`, status: "Done" }).id);
  const ticket = await tracker.get(add({ blockedBy }).identifier);
  const { commentId } = await tracker.claim(ticket, us, "status", 1);
  for (const author of authors) {
    linear.addComment(ticket.id, `@crew by-${author} [f](${linear.addUpload(`by-${author}`)})`, { author });
  }
  linear.addDocument("Plan", "by-member", { ticket: ticket.id });
  linear.addDocument("by-guest", "by-guest", { ticket: ticket.id, author: "guest" });
  linear.addComment(ticket.id, `See ${linear.addDocument("Spec", "by-guest", { editor: "guest" })}.`);
  linear.attach(ticket.id, { title: "by-external", url: "https://a.test/by-external" }, "external");
  linear.attach(ticket.id, { title: "Sketch", url: "https://a.test/sketch" });

  const context = await tracker.context(ticket);
  const { messages, tickets } = await tracker.list(follow(ticket, commentId));
  const wordsIn = (value) => [...new Set(JSON.stringify(value).match(/(?<=by-)[a-z]+/g))].sort();
  for (const part of [context.thread, context.blockers, context.files, context, messages, tickets[0].replies])
    expect(wordsIn(part)).toEqual(heard.toSorted());
  expect(context).toMatchObject({ leftOut: 2 * (authors.length - heard.length) + 3, links: [{ title: "Sketch" }] });
  expect(context.files.map(({ title }) => title)).toContain("Plan.md");
  expect([context.thread.length, linear.downloads.length]).toEqual([heard.length + 1, heard.length]);
  expect(messages.filter(({ mayCommand }) => mayCommand).map(({ author }) => author)).toEqual(["Me", "Member"]);
});

test("a link to the API is no attachment, and a file that is gone is a warning", async () => {
  const { linear, tracker, add } = await linearRig();
  const description = `[q](${linear.url}?query=x) [gone](${linear.addUpload("x")}y)`;
  const context = await tracker.context(await tracker.get(add({ description }).identifier));
  expect(context).toMatchObject({ files: [], warnings: [containing("HTTP 404")] });
  expect(linear.downloads).toHaveLength(1);
});

test("replies under a hold or a question are heard, and outlast the hold", async () => {
  const { linear, tracker, add, comments } = await linearRig();
  const ticket = add();
  await tracker.list([]);
  await tracker.noteHold(ticket, "held");
  await tracker.list([]);
  linear.addComment(ticket.id, "web");
  expect(await tracker.changed([])).toBe(true);
  linear.addComment(ticket.id, "shop", { parentId: linear.comments(ticket.id)[0].id });
  await tracker.noteHold(ticket, undefined);
  expect(comments(ticket)).toEqual([containing("no longer holds"), "web", "shop"]);
  expect([(await tracker.list([])).tickets[0].replies, await tracker.changed([])]).toEqual([["web", "shop"], false]);

  await tracker.post(ticket, { key: "q", body: "`crew claim 0123456789ab open x` Which?", mentions: true });
  const question = linear.comments(ticket.id).at(-1);
  expect(question.body).toMatch(/^https:..linear.app.acme.profiles.member (?!.*crew claim)/);
  linear.addComment(ticket.id, "approve", { parentId: question.id });
  expect((await tracker.list(follow(ticket))).messages).toMatchObject([{ text: "approve", mayCommand: false }]);
});

test.each([-3_600_000, 3_600_000])("the probe is small and exact with the clock off by %i", async (clockSkewMs) => {
  const { linear, tracker, add } = await linearRig({ clockSkewMs });
  const old = times(600, () => add({ status: "Done" }));
  const plain = add({ labels: [] });
  const runs = times(100, () => add({ status: "In Progress" }));
  const followed = runs.flatMap((run) => follow(run));
  await tracker.list(followed);
  linear.update(old[0].id, { title: "unrelated" });
  linear.addComment(old[0].id, "@crew unrelated");
  linear.requests.length = 0;
  expect(await tracker.changed(followed)).toBe(false);
  expect(linear.requests).toHaveLength(1);
  expect(linear.requests[0].requestBytes + linear.requests[0].responseBytes).toBeLessThan(2000);

  for (const change of [
    () => linear.update(plain.id, { labels: ["agent/claude"] }),
    () => linear.moveToTeam(runs[0].id, "OPS"),
    () => [linear.archive(runs[1].id), times(20, () => add({ inProject: false }))],
  ]) {
    change();
    expect(await tracker.changed(followed)).toBe(true);
    await tracker.list(followed);
    expect(await tracker.changed(followed)).toBe(false);
  }
});

test.each([2500, 1500, 100])("probes use under 30%% of %i requests an hour", async (requestLimit) => {
  const { tracker } = await linearRig({ requestLimit });
  await tracker.list([]);
  expect(3_600_000 / tracker.probeDelayMs() / requestLimit).toBeCloseTo(0.28);
});

test("the key does not follow a redirect, and fetches only images within the limits", async () => {
  const { linear, tracker } = await linearRig();
  const images = (...urls: string[]) => tracker.images({ description: urls.map((url) => `![](${url})`).join("\n") });
  const redirectTo = linear.addUpload("far", { open: true });
  expect((await images(linear.addUpload("", { redirectTo }))).images).toHaveLength(1);
  expect(linear.downloads.map(({ authorization }) => authorization)).toEqual([linear.apiKey, undefined]);
  expect(await images(linear.addUpload("{}", { type: "application/json" }))).toEqual({
    images: [],
    warnings: [containing("not an image")],
  });
  expect((await images(linear.addUpload(Buffer.alloc(26 << 20)))).warnings).toEqual([containing("over 25 MiB")]);
  expect((await images(...times(21, () => linear.addUpload("x")))).warnings).toEqual([containing("first 20 of 21")]);
});

test("the key comes from the variable or a private file", async () => {
  const { linear, open, check } = await linearRig();
  const unset = { LINEAR_API_KEY: "" };
  await expect(open({}, unset)).rejects.toMatchObject({ kind: "input", remedy: containing("LINEAR_API_KEY") });
  const apiKeyFile = writeFile(join(useMachine().home, "key"), `\ufeff${linear.apiKey}\r\n`);
  await expect(open({ apiKeyFile }, unset)).rejects.toMatchObject({ remedy: containing("chmod 600") });
  chmodSync(apiKeyFile, 0o600);
  expect(linear.requests).toEqual([]);
  expect((await check({ apiKeyFile }, unset))[0].detail).toContain(apiKeyFile);
  const wrong = await open({ apiKeyFile }, { LINEAR_API_KEY: "wrong" });
  await expect(wrong.list([])).rejects.toMatchObject({ kind: "input", message: containing("LINEAR_API_KEY") });
});

test("a label in the agent group counts as there, and only the missing ones are made", async () => {
  const { linear, add } = await linearRig();
  add({ labels: ["Agent/Claude"] });
  const client = new LinearClient({ apiUrl: linear.url }, { LINEAR_API_KEY: linear.apiKey });
  const { teams } = await readProject(client, { slugId: "5152195762f3" });
  expect(await missingLabels(client, ["claude"], teams)).toEqual(["agent-any"]);
  const before = linear.labelNames();
  await ensureLabels(client, ["agent-claude", "agent-any"], teams);
  expect([linear.labelNames(), linear.labelTeams("agent-any")]).toEqual([[...before, "agent-any"], []]);
});

test("a label that the workspace refuses is made for each team, and the key is not blamed", async () => {
  const { linear, tracker } = await linearRig();
  linear.addTeam("OPS");
  linear.restrictLabels("workspace");
  const draft = { title: "A", description: "", labels: ["agent-any"] };
  expect(await tracker.create(draft)).toMatchObject(draft);
  expect(linear.labelTeams("agent-any")).toEqual(["ENG"]);
  const client = new LinearClient({ apiUrl: linear.url }, { LINEAR_API_KEY: linear.apiKey });
  const { teams } = await readProject(client, { slugId: "5152195762f3" });
  await ensureLabels(client, await missingLabels(client, [], teams), teams);
  expect([linear.labelTeams("agent-any"), await missingLabels(client, [], teams)]).toEqual([["ENG", "OPS"], []]);

  linear.restrictLabels("workspace", "team");
  const words = await tracker.create({ ...draft, labels: ["agent-codex"] }).catch(explain);
  expect(words).toMatch(/Not allowed.*Ask an admin.* agent-codex/);
  expect(words).not.toContain("key");
});

test.each([
  ["a list that is missing", "data.board", (data) => delete data.board],
  ["a title that is null", "data.board.nodes.0.title", (data) => Object.assign(data.board.nodes[0], { title: null })],
  ["a page that does not say whether it is the last", "hasNextPage", (data) => delete data.board.pageInfo.hasNextPage],
  ["a time that is none", "createdAt", (data) => Object.assign(data.board.nodes[0], { createdAt: "soon" })],
])("a reply with %s is no board, and the error says where", async (_, place, alter) => {
  const { linear, tracker, add } = await linearRig();
  add();
  linear.inject({ kind: "alter", alter });
  await expect(tracker.list([])).rejects.toMatchObject({ kind: "unavailable", message: containing(place) });
  expect((await tracker.list([])).tickets).toHaveLength(1);
});

test("a webhook port gives a subscription, which needs its secret", async () => {
  const { tracker, open } = await linearRig();
  expect(tracker.subscription).toBeUndefined();
  const [one, same, other] = await Promise.all([4001, 4001, 4002].map((webhookPort) => open({ webhookPort })));
  expect([same, other].map(({ subscription }) => subscription.key === one.subscription.key)).toEqual([true, false]);
  await expect(one.subscription.open(() => {})).rejects.toThrow("LINEAR_WEBHOOK_SECRET is not");
});

test("only a signed, fresh webhook of a sane size wakes the loop", async () => {
  const onChange = vi.fn();
  const { port, close } = await listenForWebhooks({ port: 0, secret: "s", onChange });
  onTestFinished(() => close());
  const deliver = async (secret: string, payload: object) => {
    const body = JSON.stringify({ webhookTimestamp: Date.now(), ...payload });
    const headers = { "linear-signature": createHmac("sha256", secret).update(body).digest("hex") };
    return (await fetch(`http://127.0.0.1:${port}`, { method: "POST", headers, body })).status;
  };
  expect(await deliver("wrong", {})).toBe(401);
  expect(await deliver("s", { webhookTimestamp: 1 })).toBe(401);
  expect(await deliver("s", { data: "x".repeat(3 << 20) })).toBe(413);
  expect(await deliver("s", {})).toBe(200);
  expect(onChange).toHaveBeenCalledOnce();
});
