import { describe, expect, test } from "vitest";
import { follow, linearRig, markdownRig, them, us } from "./rigs.ts";

describe.each([
  ["Linear", linearRig],
  ["Markdown", markdownRig],
])("%s", (_, createRig) => {
  async function withTicket(fields = {}) {
    const rig = await createRig();
    return { ...rig, ticket: await rig.tracker.get(rig.add(fields).identifier) };
  }

  test("lists labelled tickets in todo or in progress, and followed ones whatever their state", async () => {
    const { tracker, add } = await createRig();
    const wanted = [add({ labels: ["bug", "Agent-Codex"] }), add({ status: "In Progress" })];
    add({ labels: ["bug"] });
    add({ status: "Backlog" });
    add({ status: "Done" });
    const followed = add({ status: "Canceled", labels: [] });
    const { tickets } = await tracker.list(follow(followed));
    expect(Object.fromEntries(tickets.map(({ id, status, labels }) => [id, [status, labels]]))).toEqual({
      [wanted[0].id]: ["todo", ["bug", "agent-codex"]],
      [wanted[1].id]: ["inProgress", ["agent-claude"]],
      [followed.id]: ["terminal", []],
    });
    const reached = async (reach) => (await tracker.list(follow(followed), reach)).tickets.map(({ id }) => id).sort();
    expect(await reached("followed")).toEqual([followed.id]);
    expect(await reached("in-progress")).toEqual([followed.id, wanted[1].id].sort());
  });

  test("gets a ticket in any letter case, with its text, blockers and children", async () => {
    const { tracker, add } = await createRig();
    const description = "\n$(x) `y` {{title}} é\r\n\n";
    const blockedBy = [add({ status: "Done" }).identifier, add({ status: "Backlog" }).identifier];
    const { identifier } = add({ title: "A: #1", description, priority: 2, blockedBy, labels: [] });
    add({ parent: identifier });
    const ticket = await tracker.get(identifier.toLowerCase());
    expect(ticket).toMatchObject({ identifier, title: "A: #1", description, priority: 2, hasChildren: true });
    expect(ticket.blockers).toHaveLength(2);
    expect(blockedBy.map((name) => ticket.blockers.find((each) => each.identifier === name))).toMatchObject([
      { statusName: "Done", terminal: true },
      { statusName: "Backlog", terminal: false },
    ]);
    expect(await tracker.get("ENG-99")).toBeUndefined();
    expect(await tracker.get("no such thing")).toBeUndefined();
  });

  test("gives a ticket's ancestors with what names their repository, and notices an edit to one", async () => {
    const { tracker, add, setStatus } = await createRig();
    const epic = add({ status: "Backlog", labels: ["Repo:acme/Shop"] });
    const story = add({
      parent: epic.identifier,
      status: "Backlog",
      title: "Story",
      description: "In web",
      labels: [],
    });
    const task = add({ parent: story.identifier });
    const ancestors = [
      { identifier: story.identifier, title: "Story", description: "In web", labels: [] },
      { identifier: epic.identifier, labels: ["repo:acme/shop"] },
    ];
    expect((await tracker.list([])).tickets).toMatchObject([{ ancestors }]);
    expect((await tracker.list(follow(task), "followed")).tickets).toMatchObject([{ ancestors }]);
    expect([await tracker.get(task.identifier), await tracker.read(task)]).toMatchObject([
      { ancestors },
      { ancestors },
    ]);
    setStatus(epic, "In Review");
    expect(await tracker.changed([])).toBe(true);
  });

  test("moves a ticket, also from a process that has not read it", async () => {
    const { tracker, open, ticket } = await withTicket();
    for (const status of ["inProgress", "inReview", "done", "todo"]) {
      expect(await (await open()).move(ticket, status)).toBe(true);
      expect((await tracker.get(ticket.identifier)).status).toBe(status === "done" ? "terminal" : status);
    }
  });

  test("reads a ticket afresh by its id, whatever its status", async () => {
    const { tracker, ticket, setStatus } = await withTicket();
    const meanings = { Backlog: "backlog", "In QA": "other", Canceled: "terminal", Todo: "todo" };
    for (const [statusName, status] of Object.entries(meanings)) {
      setStatus(ticket, statusName);
      expect(await tracker.read(ticket)).toMatchObject({ id: ticket.id, status, statusName });
    }
    expect(await tracker.read({ id: "gone", identifier: ticket.identifier })).toBeUndefined();
  });

  test("another crew's ticket is idle while its latest claim says so", async () => {
    const { tracker, open, ticket, setStatus, comments } = await withTicket();
    const theirs = await open();
    const isIdle = async (followed = []) => (await tracker.list(followed)).tickets[0].idle ?? false;
    const claim = await theirs.claim(ticket, them, "a", 1);
    await theirs.move(ticket, "inProgress");
    expect(await isIdle()).toBe(false);
    for (const [comment, idle] of [
      [{ idle: true }, true],
      [{ body: "**crew: working**\n\n**crew: failed** `crew claim 0123456789ab over x idle`" }, false],
      [{ body: "**crew: in-review**" }, true],
      [{ body: "**crew: needs-input**" }, false],
      [{ over: true }, true],
    ] as const) {
      await theirs.comment(ticket, { claim, claimant: them, body: "b", settled: true, ...comment });
      expect([await tracker.changed([]), await isIdle(), await tracker.changed([])]).toEqual([true, idle, false]);
      // As older crews read it.
      expect(comments(ticket).join()).toMatch(/crew claim [0-9a-f]{12} (settled|over) you@desk(?![\w@.-])/);
    }
    expect([await isIdle(follow(ticket)), await tracker.changed([])]).toEqual([false, true]);
    setStatus(ticket, "Todo");
    await theirs.claim(ticket, them, "again", 2);
    await theirs.move(ticket, "inProgress");
    expect(await isIdle()).toBe(false);
  });

  test("one of two claimants wins, and wins again", async () => {
    const { tracker, open, ticket, comments } = await withTicket();
    const other = await open();
    const results = await Promise.all([tracker.claim(ticket, us, "a", 1), other.claim(ticket, them, "b", 1)]);
    expect(results.filter(({ won }) => won)).toHaveLength(1);
    const winner = results[0].won ? us : them;
    expect(results.find(({ won }) => !won).reason).toContain(winner.name);
    expect(await other.claim(ticket, winner, "c", 1)).toEqual(results.find(({ won }) => won));
    expect(comments(ticket)).toHaveLength(1);
  });

  test("a settled claim yields only once the ticket is back in todo", async () => {
    const { tracker, ticket, setStatus } = await withTicket();
    const claim = await tracker.claim(ticket, us, "a", 1);
    await tracker.move(ticket, "inProgress");
    await tracker.comment(ticket, { claim, claimant: us, body: "`crew claim 0123456789ab open x`", settled: true });
    expect(await tracker.claim(ticket, them, "stale", 1)).toMatchObject({ won: false });
    setStatus(ticket, "Todo");
    expect(await tracker.claim(ticket, them, "b", 1)).toMatchObject({ won: true, attempt: 2 });
  });

  test("a deleted claim frees the ticket", async () => {
    const { tracker, ticket, deleteComment } = await withTicket();
    deleteComment((await tracker.claim(ticket, us, "a", 1)).commentId);
    expect(await tracker.claim(ticket, them, "b", 1)).toMatchObject({ won: true });
  });

  test("a deleted run comment is written again, once, and still claims", async () => {
    const { tracker, ticket, deleteComment, comments } = await withTicket();
    const claim = await tracker.claim(ticket, us, "a", 1);
    deleteComment(claim.commentId);
    for (const body of ["second", "third"])
      await tracker.comment(ticket, { claim, claimant: us, body, settled: false });
    expect(comments(ticket)).toEqual([expect.stringContaining("third")]);
    expect(await tracker.claim(ticket, them, "b", 1)).toMatchObject({ won: false });
  });

  test("keeps one hold note, across processes and removals", async () => {
    const { open, ticket, comments } = await withTicket();
    for (const body of ["first", "first", "second", undefined, undefined, "third"]) {
      await (await open()).noteHold(ticket, body);
      expect(comments(ticket)).toEqual(body ? [expect.stringContaining(body)] : []);
    }
  });

  test("only what is addressed to crew is a message, under a stable id", async () => {
    const { tracker, ticket, say } = await withTicket({ description: "@crew part of the prompt" });
    const followed = follow(ticket, (await tracker.claim(ticket, us, "@crew own", 1)).commentId);
    for (const text of ["@Crew: first", "ask @crew", "@crewman no", "@crew !second\nline"]) say(ticket, text);
    const { messages } = await tracker.list(followed);
    expect(messages.map(({ text }) => text)).toEqual(["first", "!second\nline"]);
    await tracker.move(ticket, "inProgress");
    expect((await tracker.list(followed)).messages.map(({ id }) => id)).toEqual(messages.map(({ id }) => id));
    expect((await tracker.list(follow(ticket, undefined, Date.now() + 60_000))).messages).toEqual([]);
  });

  test("notices each kind of change until it is listed", async () => {
    const { tracker, add, setStatus, say } = await createRig();
    const blocker = add({ status: "Backlog", labels: [] });
    const running = add({ status: "In Review" });
    add({ blockedBy: [blocker.identifier] });
    const followed = follow(running);
    expect(await tracker.changed(followed)).toBe(true);
    await tracker.list(followed);
    for (const change of [
      () => add(),
      () => setStatus(blocker, "Done"),
      () => say(running, "@crew hello"),
      () => setStatus(running, "Done"),
    ]) {
      change();
      expect([await tracker.changed(followed), await tracker.changed(followed)]).toEqual([true, true]);
      await tracker.list(followed);
      expect(await tracker.changed(followed)).toBe(false);
    }
  });

  test("gets the ticket's own images, and warns of a missing one", async () => {
    const { tracker, add, upload } = await createRig();
    const url = upload("pixels");
    const description = `![../Shot 1.png](<${url}>) ![gone](${url}x) ![far](http://127.0.0.1:1/a.png)`;
    const { images, warnings } = await tracker.images(await tracker.get(add({ description }).identifier));
    expect(images.map(({ name, content }) => [name, String(content)])).toEqual([["1-Shot-1.png", "pixels"]]);
    expect(warnings).toEqual([expect.stringContaining(`${url}x`)]);
  });

  test("gives the parents, how each blocker ended, and the files that the ticket and its parent name", async () => {
    const { tracker, add, uploadFile } = await createRig();
    const [log, wide, pdf] = ["\ufeffa log", Buffer.from("\ufeffwide", "utf16le"), "%PDF-1.7"].map(uploadFile);
    const epic = add({ title: "Epic", description: "Why", status: "Backlog" });
    const story = add({ title: "Story", description: `[w](${wide})`, parent: epic.identifier, status: "Backlog" });
    const blocker = add({ title: "Schema", description: "Add a table", status: "Canceled" });
    await tracker.link(blocker, { url: "https://github.com/acme/shop/pull/7", title: "Pull request" });
    await tracker.post(blocker, { key: "answer-1", body: "Not needed" });
    const description = `[a log.txt](<${log}>) again [a log.txt](${log}) [far](https://a.test/x) [code](src/a.ts)\n\n[p]: ${pdf}`;
    const { identifier } = add({ description, parent: story.identifier, blockedBy: [blocker.identifier] });
    const context = await tracker.context(await tracker.get(identifier));
    expect(context).toMatchObject({
      parents: [{ identifier: story.identifier }, { text: { title: "Epic", description: "Why" } }],
      blockers: [
        {
          statusName: "Canceled",
          text: { title: "Schema", description: "Add a table" },
          links: [{ url: "https://github.com/acme/shop/pull/7" }],
          comments: [{ author: "crew", text: "Not needed" }],
        },
      ],
      files: [{ name: "file-1-a-log.txt", text: "a log" }, { text: undefined }, { text: "wide" }],
      leftOut: 0,
      warnings: [],
    });
  });

  test("posts once for each key, mentions the assignee, and never hears itself", async () => {
    const { tracker, open, ticket, comments, mention } = await withTicket({ assignee: "me" });
    for (const each of [tracker, await open()]) await each.post(ticket, { key: "q-1", body: "Which?", mentions: true });
    expect(comments(ticket)).toEqual([expect.stringContaining(`${mention} Which?`)]);
    await tracker.post(ticket, { key: "q-2", body: "@crew approve" });
    const { messages, tickets } = await tracker.list(follow(ticket));
    expect([comments(ticket).length, messages, tickets[0].replies]).toEqual([2, [], undefined]);
    expect((await tracker.context(ticket)).thread.map(({ author }) => author)).toEqual(["crew", "crew"]);
  });

  test("notices a reply to a hold, and keeps it once the hold is over", async () => {
    const { tracker, open, ticket, say } = await withTicket({ description: "Text" });
    await tracker.noteHold(ticket, "Which repository?");
    await tracker.list([]);
    expect(await tracker.changed([])).toBe(false);
    say(ticket, "`@crew shop`");
    expect(await tracker.changed([])).toBe(true);
    await tracker.noteHold(ticket, undefined);
    const [listed] = (await (await open()).list([])).tickets;
    expect([listed.replies, (await tracker.get(ticket.identifier)).replies]).toEqual([["shop"], ["shop"]]);
    expect((listed.withoutMessages ?? listed.description).trim()).toBe("Text");
  });

  test("a ticket that only the team has written on has no outsider's edit", async () => {
    const { tracker, ticket, setStatus } = await withTicket({ description: "Text" });
    setStatus(ticket, "In Progress");
    expect(await tracker.outsiderEditedAt(ticket)).toBeUndefined();
  });

  test("links once", async () => {
    const { tracker, ticket, links } = await withTicket();
    for (const title of ["a", "b"]) await tracker.link(ticket, { url: "https://example.com/1", title });
    expect(links(ticket)).toEqual(["https://example.com/1"]);
  });

  test("files tickets, and passes its checks", async () => {
    const { tracker, check } = await createRig();
    const draft = { title: 'Fix: "it" #1', description: "---\nbody", labels: ["agent-any"] };
    expect(await tracker.create(draft)).toMatchObject({ ...draft, status: "todo", onBoard: true });
    await tracker.create(draft);
    expect((await tracker.list([])).tickets).toHaveLength(2);
    expect(new Set((await check()).map(({ result }) => result))).toEqual(new Set(["pass"]));
  });
});
