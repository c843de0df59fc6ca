import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listIfPresent } from "../../src/os/files.ts";
import { commit, type RigOptions } from "../support/crew-rig.ts";
import { NO_FINDINGS, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import type { TicketFields } from "../support/fake-linear.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

async function onLinear(options?: RigOptions) {
  const rig = await useRig(options);
  const { linear } = rig;
  return {
    ...rig,
    person: "Member",
    say: (id: string, text: string) => linear.addComment(id, text),
    edit: (id: string, description: string) => linear.update(id, { description }),
    comments: (id: string) => linear.comments(id).map(({ body }) => body),
    statusOf: (id: string) => linear.statusOf(id).toLowerCase().replace(" ", "-"),
    upload: (content: string) => linear.addUpload(content, { type: "text/plain" }),
  };
}

async function onMarkdown(options?: RigOptions) {
  const rig = await useRig(options);
  const directory = join(rig.machine.home, "tickets");
  rig.configure({ linear: undefined, tickets: { directory } });
  const path = (id: string) => join(directory, `${id}.md`);
  const text = (id: string) => readFileSync(path(id), "utf8");
  const side = (id: string) => join(directory, ".crew", id.toLowerCase());
  let count = 0;
  return {
    ...rig,
    person: "the ticket's file",
    addTicket({ description = "In acme/shop.", ...fields }: TicketFields = {}) {
      count += 1;
      const lines = Object.entries({ status: "todo", labels: ["agent-scripted"], ...fields });
      const header = lines.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("");
      writeFile(path(`ENG-${count}`), `---\n${header}---\n${description}\n`);
      return `ENG-${count}`;
    },
    say: (id: string, words: string) => appendFileSync(path(id), `\n${words}\n`),
    edit: (id: string, description: string) =>
      writeFile(path(id), text(id).replace(/\n---\n.*/s, `\n---\n${description}\n`)),
    comments: (id: string) => listIfPresent(side(id)).map((name) => readFileSync(join(side(id), name), "utf8")),
    statusOf: (id: string) => /^status: "?([\w-]+)/m.exec(text(id))[1],
    upload(content: string) {
      writeFile(join(directory, "files/notes.txt"), content);
      return "files/notes.txt";
    },
  };
}

describe.each([
  ["Linear", onLinear],
  ["Markdown", onMarkdown],
])("%s", (_, setUp) => {
  test("the agent and the roles get the context, and an edit before anything is delivered", async () => {
    const prompts = { initial: "Do {{title}} at {{url}}\n\n{{description}}" };
    const rig = await setUp({ config: { prompts, team: { reviewer: { agent: "reviewer" } } } });
    const parent = rig.addTicket({ title: "Epic", description: "PARENT-TEXT", status: "Backlog" });
    const blocker = rig.addTicket({ title: "Schema", description: "BLOCKER-TEXT", status: "Canceled" });
    const file = `FILE-START\n${"line\n".repeat(20_000)}FILE-END`;
    const description = `In acme/shop. OLD-TEXT [notes.txt](${rig.upload(file)})`;
    const id = rig.addTicket({ description, parent, blockedBy: [blocker] });
    rig.say(id, "@crew EARLY-COMMENT");
    const readFile = `tail -n 1 "$(printf %s "$2" | sed -n 's/.*(saved as \\(.*\\))$/\\1/p')" >${rig.probe}/$1.read`;
    rig.script(id, [`${readFile}; ${turn()}`, turn("second.txt")]);
    const waitForEdit = `until [ -e ${rig.probe}/edited ]; do sleep 0.1; done`;
    rig.script(id, [`${readFile}; ${waitForEdit}; ${NO_FINDINGS}`, NO_FINDINGS], "reviewer");
    rig.watch();

    await expect.poll(() => rig.probed("reviewer.read")).toBe("FILE-END");
    for (const [prompt] of [rig.prompts(id), rig.prompts(id, "reviewer")]) {
      expect(prompt).toMatch(
        /(https|file):\/\/\S+ENG-3.*EARLY-COMMENT.*PARENT-TEXT.*Canceled.*BLOCKER-TEXT.*FILE-START/s,
      );
      expect(prompt.split("EARLY-COMMENT")).toHaveLength(2);
      expect(prompt.length).toBeLessThan(27_000);
    }
    expect(rig.probed("developer.read")).toBe("FILE-END");
    rig.edit(id, "In acme/shop. NEW-TEXT");
    writeFile(join(rig.probe, "edited"), "");

    await expect.poll(() => rig.statusOf(id)).toBe("in-review");
    expect(rig.prompts(id).slice(1)).toEqual([expect.stringMatching(/has been edited.*NEW-TEXT/s)]);
    expect(rig.prompts(id, "reviewer")[1]).toMatch(/NEW-TEXT.*PARENT-TEXT/s);
    const pushes = await rig.machine.git(rig.repository.clone, "reflog", `origin/${rig.branch(id)}`);
    expect([pushes.split("\n").length, await remoteTip(rig, id)]).toEqual([1, rig.record(id).head]);
  });

  test("a reply releases a held ticket, and its Base is where the work starts and goes", async () => {
    const rig = await setUp();
    const { machine, repository } = rig;
    const github = await serveOnGithub(rig);
    const tree = await machine.git(repository.remote, "rev-parse", "main^{tree}");
    const release = await machine.git(repository.remote, "commit-tree", tree, "-p", "main", "-m", "Release");
    await machine.git(repository.remote, "branch", "release/1.2", release);
    const id = rig.addTicket({ description: "Mend the total.\n\n**Base:** `release/1.2`" });
    const lost = rig.addTicket({ description: "In acme/shop.\n\nBase: release/9" });
    rig.script("any", [turn()]);
    await rig.crew("run");
    expect(rig.comments(id)).toEqual([expect.stringMatching(/is held.*A reply on the ticket/s)]);
    expect(rig.comments(lost)).toEqual([expect.stringContaining("has no branch release/9, which the ticket names")]);

    rig.say(id, "@crew it's shop");
    rig.say(lost, "@crew Base: main");
    rig.watch();
    await expect.poll(() => [id, lost].map(rig.statusOf)).toEqual(["in-review", "in-review"]);
    expect(await machine.git(repository.remote, "rev-parse", `${rig.branch(id)}^`)).toBe(release);
    expect(github.pullRequests.map(({ baseRefName }) => baseRefName).sort()).toEqual(["main", "release/1.2"]);
    expect(rig.comments(id).join()).not.toContain("is held");
  });

  test("findings are the delivery when the ticket or the agent says so, and can be asked about", async () => {
    const rig = await setUp();
    const asked = rig.addTicket({ description: "Why is acme/shop slow?\n\nDeliver: answer" });
    const chosen = rig.addTicket();
    const silent = rig.addTicket({ description: "In acme/shop.\nDeliver: answer" });
    rig.script(asked, [`${commit()}; echo 'The cache is cold.'; exit 0`]);
    const findings = `echo noise; echo 'ANSWER: It works, @ada.'; seq 100; exit 0`;
    rig.script(chosen, [
      `touch scratch; ${findings}`,
      "rm scratch; echo Tidied; exit 0",
      "echo 'Since March.'; exit 0",
    ]);
    rig.script(silent, ["exit 0"]);
    rig.watch();
    await expect.poll(() => [asked, chosen].map(rig.statusOf)).toEqual(["in-review", "in-review"]);
    expect(rig.prompts(asked)[0]).toContain("asks for an answer, not a change");
    const answers = (id: string) => rig.comments(id).filter((body) => body.startsWith("**The agent's answer**"));
    expect(answers(asked)).toEqual([expect.stringContaining("The cache is cold.")]);
    expect(answers(chosen)).toEqual([expect.stringMatching(/\*\n\nIt works, @\u200bada\.\n1\n.*\n100\n/s)]);
    await expect.poll(() => rig.comments(asked).join()).toContain("Changed but not pushed");
    expect([await remoteTip(rig, asked), await remoteTip(rig, chosen)]).toEqual(["", ""]);
    await expect.poll(() => rig.comments(silent).join()).toContain("the agent ended without one");

    expect((await rig.crew("inbox")).stdout).not.toContain("crew diff");

    rig.say(chosen, "@crew since when?");
    await expect.poll(() => answers(chosen).filter((body) => body.includes("Since March."))).toHaveLength(1);
    await expect.poll(() => rig.state(chosen)).toBe("in-review");
    expect([answers(asked).length, answers(chosen).length]).toEqual([1, 2]);
  });

  test("a question mentions the assignee, and commands in comments are carried out once each", async () => {
    const rig = await setUp({ config: { delivery: "approve" } });
    const id = rig.addTicket({ assignee: "me" });
    rig.script(id, ["echo 'QUESTION: Euros or pounds?'; exit 0", "", turn(), turn("second.txt")]);
    const reaches = (state: string) => expect.poll(() => rig.stateAfterPass(id)).toBe(state);
    const told: string[] = [];
    const comment = (words: string) => {
      told.push(...rig.comments(id).filter((body) => !body.startsWith("@crew")));
      return rig.comments(id).filter((body) => body.includes(words));
    };
    await reaches("needs-input");
    await rig.crew("run");
    expect(comment("Euros or pounds?")).toEqual([
      expect.stringMatching(/^(\S+\/profiles\/|@)me The agent has a question/),
    ]);
    rig.say(id, "@crew Euros");
    await reaches("working");

    rig.say(id, "@crew approve it");
    rig.say(id, "@crew pause");
    await reaches("paused");
    expect(comment("did not approve this")).toHaveLength(1);
    expect(comment("Reply `@crew resume` to continue.")).toHaveLength(1);
    rig.say(id, "@Crew resume.");
    await reaches("awaiting-approval");
    expect(comment("Reply `@crew approve` to deliver it.")).toEqual([expect.stringContaining("Changed: `work.txt`")]);
    rig.say(id, "@crew reject add a second file");
    await expect
      .poll(async () => (await rig.stateAfterPass(id)) === "awaiting-approval" && rig.prompts(id))
      .toHaveLength(4);
    expect([rig.prompts(id)[3], await remoteTip(rig, id)]).toEqual([
      expect.stringMatching(/rejected.*a second file/s),
      "",
    ]);
    rig.say(id, "@crew approve");
    await reaches("in-review");
    await rig.crew("run");

    expect([rig.statusOf(id), await remoteTip(rig, id)]).toEqual(["in-review", rig.record(id).head]);
    comment("");
    expect(told.join("\n")).not.toMatch(/```|needs-input|awaiting-approval|in-review|`crew (?!claim)/);
    const journal = await rig.crew("journal", "--type", "command.received", "--json");
    const commands = [...journal.stdout.matchAll(/"summary": ?"([^"]*) asked for (\w+) through the ticket"/g)];
    expect(commands.map(([, who, action]) => `${who} ${action}`).sort()).toEqual(
      ["approve", "approve", "pause", "reject", "resume"].map((action) => `${rig.person} ${action}`),
    );
  });
});

test("an approval that was written before the work was ready approves nothing", async () => {
  const rig = await onLinear({ config: { delivery: "approve" } });
  const id = rig.addTicket();
  rig.script(id, [`until [ -e ${rig.probe}/go ]; do sleep 0.1; done; ${turn()}`]);
  const watch = rig.watch();
  await expect.poll(() => rig.statusOf(id)).toBe("in-progress");
  // Linear is out of reach, so the comment is read only once the work waits for approval.
  for (const operation of ["Board", "Probe"]) rig.linear.inject({ kind: "fail", operation, times: 1000 });
  rig.say(id, "@crew approve");
  rig.linear.addComment(id, "@crew pause", { author: "guest" });
  writeFile(join(rig.probe, "go"), "");
  await expect.poll(() => rig.state(id)).toBe("awaiting-approval");
  await watch.signal("SIGKILL");
  rig.linear.clearFaults();
  expect(await rig.stateAfterPass(id)).toBe("awaiting-approval");
  expect(rig.comments(id).at(-1)).toContain("written before this work was ready");
});

test("an outsider's edit, or one that names another base, waits for a person", async () => {
  const rig = await onLinear({ config: { delivery: "branch" } });
  const id = rig.addTicket();
  rig.script(id, [`until [ -e ${rig.probe}/go ]; do sleep 0.1; done; ${turn()}`, turn("second.txt")]);
  await rig.crew("run");
  rig.linear.update(id, { description: "In acme/shop. GUEST-TEXT", author: "guest" });
  writeFile(join(rig.probe, "go"), "");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("paused");
  expect([rig.prompts(id).length, rig.comments(id)[0]]).toEqual([1, expect.stringContaining("outside the team")]);
  rig.say(id, "@crew resume");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(rig.prompts(id).at(-1)).toContain("GUEST-TEXT");

  rig.edit(id, "In acme/shop.\nBase: other");
  expect(await rig.stateAfterPass(id)).toBe("paused");
  expect(rig.comments(id)[0]).toContain("names the base other, but the work began on main");
  rig.linear.setStatus(id, "Todo");
  expect((await rig.crew("run", "--dry-run")).stdout).toContain("now asks for other, but was worked on main");
});

test("a launch waits for no more round trips than the list and the claim", async () => {
  const rig = await onLinear({ linear: { latencyMs: 1500 } });
  const id = rig.addTicket({ parent: rig.addTicket({ status: "Backlog" }) });
  rig.say(id, "EARLY-COMMENT");
  rig.watch();
  await expect.poll(() => rig.prompts(id)[0]).toContain("EARLY-COMMENT");
  const [board, ...next] = rig.linear.requests;
  expect([
    board.operation,
    next
      .slice(0, 2)
      .map(({ operation }) => operation)
      .sort(),
  ]).toEqual(["Board", ["Context", "Write"]]);
  expect(next[1].at - next[0].at).toBeLessThan(1500);
});
