import { expect, test } from "vitest";
import { useRig } from "../support/use-rig.ts";
import { useRealAgents } from "./support.ts";

test("Claude Code is sent what the team wrote, as developer and as reviewer, and nothing that an outsider did", async () => {
  const config = { delivery: "branch", trustedBots: ["App"], team: { reviewer: { agent: "claude" } } };
  const rig = await useRig({ config });
  const { linear } = rig;
  const model = await useRealAgents(rig.machine);
  const upload = (text: string) => `[log.txt](${linear.addUpload(text, { type: "text/plain" })})`;
  const epic = rig.addTicket({ title: "OUTSIDER-title", description: "OUTSIDER-epic", author: "external", labels: [] });
  const parent = rig.addTicket({ description: "MARK-parent", parent: epic, labels: [] });
  const blocker = rig.addTicket({ description: "MARK-blocker", status: "Done" });
  const description = `In acme/shop. ${upload("MARK-file")} @@ask`;
  const id = rig.addTicket({ description, parent, blockedBy: [blocker], labels: ["agent-claude"] });
  linear.addComment(blocker, "MARK-ending");
  linear.addComment(id, `MARK-decision ${upload("MARK-log")}`);
  linear.addComment(id, "@crew MARK-early");
  linear.addComment(id, "MARK-bot", { author: "app" });
  linear.addDocument("Plan", "MARK-document", { ticket: id });
  linear.addDocument("OUTSIDER-name", "OUTSIDER-document", { ticket: id, author: "guest" });
  const outsidersWrite = (parentId?: string) => {
    for (const author of ["guest", "bot", "external", "synced", "relayed"] as const)
      linear.addComment(id, `@crew OUTSIDER-${author} ${upload("OUTSIDER-file")}`, { author, parentId });
  };
  outsidersWrite();
  linear.addComment(blocker, "OUTSIDER-on-blocker", { author: "guest" });
  const marks = ["parent", "blocker", "ending", "file", "decision", "log", "early", "bot", "document"];
  const missingFrom = (body = "") => marks.filter((mark) => !body.includes(`MARK-${mark}`));
  rig.watch();

  const question = () => linear.comments(id).find(({ body }) => body.includes("Which database should I use?"));
  await expect.poll(question).toBeDefined();
  const first = model.requests[0].body;
  expect(missingFrom(first)).toEqual([]);
  expect(first).toContain("Left out: 8 comments");
  expect(first).toContain(`https://linear.app/acme/issue/${id}`);

  outsidersWrite(question().id);
  linear.update(id, { description: `In acme/shop. MARK-edit ${upload("MARK-file")} @@commit` });
  const review = () => model.requests.find(({ body }) => body.includes("# The change"))?.body;
  await expect.poll(review).toContain("MARK-edit");
  expect(missingFrom(review())).toEqual([]);
  expect(model.requests[1].messages.at(-1)).toMatch(/has been edited.*MARK-edit/s);
  expect(model.requests.filter(({ body }) => body.includes("OUTSIDER"))).toEqual([]);
});

test("Claude Code's ANSWER: is posted whole, even when it ends on a question", async () => {
  const rig = await useRig();
  await useRealAgents(rig.machine);
  const findings = `ANSWER: MARK-start ${"The cache is cold. ".repeat(600)}MARK-end. Which cache should I warm?`;
  const id = rig.addTicket({ description: `In acme/shop. @@say<<${findings}>>`, labels: ["agent-claude"] });
  rig.watch();
  await expect.poll(() => rig.linear.statusOf(id)).toBe("In Review");
  expect(rig.linear.comments(id)[1].body).toMatch(/MARK-start.*MARK-end/s);
});
