import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { identifierOf } from "../../src/adapters/trackers/markdown/folder.ts";
import { withoutTitle } from "../../src/domain/prose.ts";
import { writeFile } from "../support/machine.ts";
import { follow, markdownRig } from "./rigs.ts";

async function withFile(content: string | Uint8Array) {
  const rig = await markdownRig();
  const path = writeFile(join(rig.directory, "T-1.md"), content);
  return { ...rig, path, ticket: await rig.tracker.get("t-1") };
}

test.each([
  ["\ufeff---\r\n# note\r\nStatus:  % # why\r\nlabels: Agent-Claude, bug\r\n---\r\n# é\r\nstatus: todo", '"To Do"'],
  ["\n--- \nlabels:\n  - agent-claude\nstatus: %\n---\né\n==\n", "TODO"],
  ["---\rtitle: é\rlabels: #agent-claude\rstatus: %\r---", "todo"],
])("a move changes only the status in %j", async (template, status) => {
  const { tracker, ticket, path } = await withFile(template.replace("%", status));
  expect(ticket).toMatchObject({ status: "todo", title: "é", labels: expect.arrayContaining(["agent-claude"]) });
  await tracker.move(ticket, "inProgress");
  expect(readFileSync(path, "utf8")).toBe(template.replace("%", "in-progress"));
});

test.each(["\ufeff# Title\n", "---\n---\n# Title\n", "---\nstatus: # soon\n---\n# Title\n"])(
  "%j gains a status",
  async (content) => {
    const { tracker, ticket } = await withFile(content);
    await tracker.move(ticket, "done");
    expect(await tracker.get("T-1")).toMatchObject({ status: "terminal", description: "# Title\n" });
  },
);

test.each([
  "blockers: [ENG-1, nope]",
  "Blocked by: eng-1.md, nope",
  "blocked_by:\n- '[one](./ENG-1.md)'\n- nope",
  "dependsOn: #ENG-1, #nope",
])("%j gives a finished blocker and an unknown one that blocks", async (line) => {
  const { tracker, add } = await withFile(`---\n${line}\n---\n`);
  writeFile(new URL("ENG-1.md", (await tracker.get(add().identifier)).url).pathname, "---\nstatus: done\n---\n");
  expect((await tracker.get("T-1")).blockers).toMatchObject([
    { identifier: "ENG-1", terminal: true },
    { identifier: "nope", terminal: false },
  ]);
});

test.each([
  ["---\nlabels: [agent-claude\n---\n", "not valid YAML"],
  ["---\nlabels: agent-claude\n", "no closing"],
  ["---\nlabels: agent-claude\nstatus: tood\n---\n", '"tood"'],
  ["---\nlabels: agent-claude\npriority: 9\n---\n", '"9"'],
  [Buffer.from("---\nlabels: agent-claude\n---\n", "utf16le"), "UTF-8"],
  [`---\nlabels: agent-claude\n#${"x".repeat(2 ** 16)}\n---\n`, "over 64 KiB"],
])("a broken file is held alone (%#)", async (content, cause) => {
  const { tracker, add, ticket } = await withFile(content);
  add();
  expect((await tracker.list([])).tickets.map(({ status, problem }) => [status, problem])).toEqual([
    ["todo", undefined],
    ["todo", expect.stringContaining(cause)],
  ]);
  await expect(tracker.move(ticket, "done")).rejects.toThrow(cause);
});

test.each(["Repo: Shop", "repository: shop", "labels: [repo: shop]", 'labels: "repo:shop"', 'tags: ["repo: shop"]'])(
  "%j gives a repository label",
  async (line) => {
    expect((await withFile(`---\n${line}\n---\n`)).ticket.labels).toEqual([expect.stringMatching(/^repo: ?shop$/)]);
  },
);

test.each(["Backlog", "draft", "TRIAGE", "Ice box", "blocked", "On-Hold", "on_hold", "paused"])(
  "%s is backlog",
  async (name) => {
    expect((await withFile(`---\nstatus: ${name}\n---\n`)).ticket.status).toBe("backlog");
  },
);

test.each([
  ["\r\n# Pay ##\r\n\r\n    code\r\n", "    code\r\n"],
  ["Pay\n===\nText", "Text"],
  ["---\ntitle: Pay\n---\n# Pay\nText", "Text"],
  ["---\ntitle: Pay\n---\n# Background\nText", "# Background\nText"],
  ["Text\n# Pay\n", "Text\n# Pay\n"],
])("without its title, %j is %j", async (content, rest) => {
  const { ticket } = await withFile(content);
  expect([ticket.title, withoutTitle(ticket.description, ticket.title)]).toEqual(["Pay", rest]);
});

test("a broken file that says done neither ends its run nor unblocks", async () => {
  const { tracker, add, ticket } = await withFile("---\nstatus: done\nlabels: [\n---\n");
  add({ blockedBy: ["T-1"] });
  expect((await tracker.list(follow(ticket))).tickets).toMatchObject([
    { blockers: [{ terminal: false }] },
    { status: "other" },
  ]);
});

test("two files with one identifier are held, and a missing folder is an error", async () => {
  const { tracker, directory } = await withFile("");
  writeFile(join(directory, "T 1.md"), "");
  expect((await tracker.get("T-1")).problem).toContain("Rename one");
  rmSync(directory, { recursive: true });
  await expect(tracker.list([])).rejects.toMatchObject({ kind: "input" });
});

test("images outside the folder are not read", async () => {
  const { tracker, ticket, directory } = await withFile("![a](../out.png) ![b](link.png) `![c](code.png)`");
  symlinkSync(writeFile(join(directory, "../out.png"), "private"), join(directory, "link.png"));
  const outside = expect.stringContaining("outside");
  expect(await tracker.images(ticket)).toEqual({ images: [], warnings: [outside, outside] });
});

test("any file name gives an identifier that can name a branch and finds its own ticket", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" })), (name) => {
      const identifier = identifierOf(`${name}.md`);
      expect(identifier).toMatch(/^\w+([.-]\w+)*$/);
      expect(identifierOf(`${identifier}.md`)).toBe(identifier);
    }),
  );
});

test("a file over the limit is held", async () => {
  expect((await withFile("x".repeat(2 ** 22 + 1))).ticket.problem).toContain("over 4 MiB");
});
