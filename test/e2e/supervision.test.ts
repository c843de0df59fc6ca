import { expect, test } from "vitest";
import which from "which";
import { createRig } from "../support/crew-rig.ts";
import { claudeConversations, installClaude } from "../support/stand-ins/claude.ts";
import { useMachine } from "../support/use-machine.ts";
import { useRig } from "../support/use-rig.ts";

async function claudeRig(directives: string, config = {}) {
  const rig = await useRig({ config: { delivery: "branch", ...config } });
  installClaude(rig.machine);
  const id = rig.addTicket({ labels: ["agent-claude"], description: `In acme/shop. ${directives}` });
  const conversations = () => claudeConversations(rig.machine.stateDir);
  return { rig, id, conversations };
}

test("an agent that always dies is retried twice, across a restart, then fails once and frees its slot", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1, retryDelaySeconds: 1 } } });
  rig.configure({ notifications: { command: `echo "$CREW_TICKET $CREW_STATE" >>${rig.probe}/notified` } });
  const id = rig.addTicket();
  rig.script(id, ["echo out of cheese; exit 7", "echo out of cheese; exit 7", "echo out of cheese; exit 7", ""]);
  const first = rig.watch();
  await expect.poll(() => rig.record(id)?.retries).toBe(2);
  await first.signal("SIGKILL");
  const second = rig.watch();

  await expect.poll(() => rig.windows()).toEqual([expect.stringContaining("failed")]);
  await expect
    .poll(() => rig.linear.comments(id))
    .toMatchObject([{ body: expect.stringMatching(/has failed.*exited with code 7/s) }]);
  await second.signal("SIGINT");
  expect([rig.prompts(id).length, rig.probed("notified")]).toEqual([3, `${id} failed`]);
  expect((await rig.crew("status", id)).stdout).toMatch(/exit code 7.*out of cheese/s);
  expect(await rig.stateAfterPass(rig.addTicket())).toBe("working");

  rig.configure({ orchestrator: { maximumInProgress: 2 } });
  expect((await rig.crew("resume", id)).stdout).toContain("is working");
});

test("a lost tmux server is resumed in the same conversation, and a window closed by hand pauses its run", async () => {
  const { rig, id, conversations } = await claudeRig("@@hang");
  await expect.poll(async () => (await rig.crew("run")) && rig.record(id).sessionId).toBeDefined();

  await rig.machine.tmux("kill-server");
  await expect
    .poll(async () => (await rig.crew("run")) && conversations())
    .toMatchObject([{ messages: [expect.anything(), expect.stringContaining("interrupted")] }]);
  expect(rig.record(id).retries).toBe(0);

  const plain = rig.addTicket();
  await rig.crew("run");
  await rig.machine.tmux("kill-window", "-t", `groundcrew:=${plain}`);
  await expect.poll(() => rig.stateAfterPass(plain)).toBe("paused");
  expect(await rig.stateAfterPass(plain)).toBe("paused");
});

test("a tmux query that fails relaunches and removes nothing", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  await rig.crew("run");
  rig.machine.program(
    "tmux",
    `#!/bin/sh\ncase "$*" in *list-*) echo 'lost server' >&2; exit 1; esac\nexec ${which.sync("tmux")} "$@"\n`,
  );
  expect(await rig.stateAfterPass(id)).toBe("working");
  expect(rig.record(id).launch).toMatchObject({ sequence: 1, phase: "running" });
});

test("a question goes to the ticket, and only a member's reply reaches the agent, once and as text", async () => {
  const { rig, id, conversations } = await claudeRig("@@ask<<Postgres or SQLite?>>", {
    orchestrator: { pollIntervalMilliseconds: 300 },
  });
  const watch = rig.watch();
  await expect.poll(() => rig.linear.comments(id)[1]?.body).toMatch(/has a question.*Postgres or SQLite\?/s);
  const parentId = rig.linear.comments(id)[1].id;

  rig.linear.addComment(id, "Chatter between people");
  rig.linear.addComment(id, "From a bot", { parentId, author: "bot" });
  rig.linear.addComment(id, "!Postgres @@commit", { parentId });

  await expect.poll(() => rig.linear.comments(id)[0].body).toMatch(/ready for review.*1 delivered/s);
  await watch.signal("SIGKILL");
  await rig.crew("run");
  expect(conversations()[0].messages.slice(1)).toEqual([expect.stringMatching(/^Act on this.*!Postgres @@commit$/s)]);
  expect((await rig.crew("usage", "--by", "ticket")).stdout).toMatch(new RegExp(`${id} +200 +40`));
});

test("a long message is submitted once from copy mode, and waits while a dialog is open", async () => {
  const { rig, id, conversations } = await claudeRig("@@dialog<<Delete it?>>");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
  const text = Array.from({ length: 100 }, (_, line) => `/line ${line} ${"x".repeat(40)}`).join("\n");

  expect((await rig.crew("send", id, text)).stdout).toContain("Queued: the agent is showing a question");
  expect(conversations()[0]).toMatchObject({ dialogAnswers: [], messages: [expect.anything()] });

  await rig.machine.tmux("send-keys", "-t", "groundcrew:", "yes", "Enter");
  await expect.poll(() => conversations()[0].dialogAnswers).toEqual(["yes"]);
  await rig.machine.tmux("copy-mode", "-t", "groundcrew:");
  await expect.poll(async () => (await rig.crew("run")) && rig.record(id).messages[0].state).toBe("delivered");
  expect(conversations()[0].messages.filter((message) => message.endsWith(text))).toHaveLength(1);
});

test("a quota stop holds no slot, and continues the conversation after the reset at no retry cost", async () => {
  const { rig, id, conversations } = await claudeRig("@@quota<<4>>", { orchestrator: { maximumInProgress: 1 } });
  const next = rig.addTicket();
  rig.script(next, ["exit 0"]);
  rig.watch();

  await expect
    .poll(() => rig.record(id))
    .toMatchObject({ state: "waiting", reason: "claude is out of quota", retries: 0 });
  const { retryAt } = rig.record(id);
  await expect.poll(() => conversations()).toMatchObject([{ messages: [expect.anything(), expect.anything()] }]);
  expect(rig.record(id).launch.at).toBeGreaterThanOrEqual(retryAt);
  expect([rig.record(id).retries, rig.prompts(next).length]).toEqual([0, 1]);
});

test("a stalled agent gets one nudge, then a person is asked", async () => {
  const { rig, id } = await claudeRig("@@hang", { orchestrator: { stallMinutes: 0.03 } });
  rig.watch();
  await expect.poll(() => rig.record(id)?.cause, { timeout: 60_000 }).toBe("stall");
  expect(rig.record(id).messages).toMatchObject([{ from: "crew", text: expect.stringContaining("no progress") }]);
});

test("a budget pauses the run, and resuming grants a fresh one", async () => {
  const rig = await useRig({ config: { orchestrator: { budget: { minutes: 0.02 } } } });
  const id = rig.addTicket();
  await expect.poll(() => rig.stateAfterPass(id)).toBe("paused");
  expect(rig.record(id)).toMatchObject({ reason: expect.stringContaining("budget"), launch: { phase: "ended" } });
  rig.configure({ orchestrator: { budget: { minutes: 1 } } });
  expect((await rig.crew("resume", id)).stdout).toContain("is working");
});

test("pause, send, resume and logs work on a plain agent, which is started again with the message", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  rig.script(id, ["printf 'hello \\033]0;title\\007there\\n'", "echo second turn"]);
  await rig.crew("run");
  await expect.poll(async () => (await rig.crew("logs", id)).stdout).toContain("hello there");
  const following = rig.start("logs", id, "--follow");

  expect((await rig.crew("pause", id)).exitCode).toBe(0);
  expect((await rig.crew("send", id, "Use", "the", "helper")).stdout).toContain("paused");
  await rig.crew("resume", id);

  await expect.poll(() => rig.prompts(id).slice(1)).toEqual(["Use the helper"]);
  await expect.poll(following.output).toContain("second turn");
  expect((await rig.crew("send", id, " ")).exitCode).toBe(2);
  expect((await rig.crew("pause", "ENG-99")).stderr).toContain("no active run");
});

test("crew attach shows the run's terminal", async () => {
  const rig = await useRig();
  const [, id] = [rig.addTicket(), rig.addTicket()];
  rig.script(id, ["echo the second agent"]);
  await rig.crew("run");
  const person = (...args) => rig.machine.tmux("-L", "person", ...args);
  rig.machine.onDispose(() => person("kill-server"));
  await person(
    "new-session",
    "-d",
    "env",
    "-u",
    "TMUX",
    process.execPath,
    `${import.meta.dirname}/../../bin/crew.js`,
    "attach",
    id,
  );
  await expect.poll(async () => (await person("capture-pane", "-p")).stdout).toContain("the second agent");
});

test("of several crew processes that see the last free slot, one takes it", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1 } }, linear: { latencyMs: 300 } });
  const ids = [rig.addTicket(), rig.addTicket(), rig.addTicket()];
  await Promise.all([rig.crew("run"), rig.crew("run"), rig.crew("run")]);
  await expect.poll(() => ids.flatMap((id) => rig.prompts(id))).toHaveLength(1);
  expect(await rig.windows()).toHaveLength(1);
});

test("two machines on one project never start a ticket twice, even when it is named by hand", async () => {
  const config = { orchestrator: { maximumInProgress: 6 } };
  const one = await useRig({ config, linear: { latencyMs: 200 } });
  const other = await createRig(useMachine(), { config: { ...config, linear: { apiUrl: one.linear.url } } });
  const ids = Array.from({ length: 4 }, () => one.addTicket());

  const results = await Promise.all([one.crew("run"), other.crew("run")]);

  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  await expect.poll(() => ids.map((id) => one.prompts(id).length + other.prompts(id).length)).toEqual([1, 1, 1, 1]);
  expect(ids.map((id) => one.linear.comments(id).length)).toEqual([1, 1, 1, 1]);
  const loser = one.record(ids[0]) ? other : one;
  expect(await loser.crew("setup", ids[0])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Claimed by"),
  });
});
