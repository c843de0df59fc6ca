import { expect, test } from "vitest";
import { readIfPresent } from "../../src/os/files.ts";
import { useRig } from "../support/use-rig.ts";
import { startUi } from "./browser.ts";

async function ask(ui, path: string, body: object, key: string) {
  const response = await ui.post(path, body, { "Idempotency-Key": key });
  return { status: response.status, ...(await response.json()) };
}

/** Twice at the same moment, once more, and once to a board that has been killed and started again. */
async function askFourTimes(rig, path: string, body: object) {
  const first = await startUi(rig);
  const answers = await Promise.all([ask(first, path, body, "one"), ask(first, path, body, "one")]);
  answers.push(await ask(first, path, body, "one"));
  await first.signal("SIGKILL");
  const ui = await startUi(rig);
  return { ui, answers: [...answers, await ask(ui, path, body, "one")] };
}

const filings = (rig) => rig.linear.requests.filter(({ fields }) => fields.includes("issueCreate")).length;

test("a ticket that is asked for again under one key is filed once, with the same answer", async () => {
  const rig = await useRig();
  const { ui, answers } = await askFourTimes(rig, "/tickets", { text: "Add an export" });

  expect(answers[0]).toMatchObject({ status: 200, message: expect.stringContaining("Filed ENG-1.") });
  expect(answers).toEqual(Array(4).fill(answers[0]));
  expect(filings(rig)).toBe(1);

  expect((await ask(ui, "/tickets", { text: "Add an export" }, "two")).message).toContain("Filed ENG-2.");
  expect((await ask(ui, "/tickets", { text: "Add an import" }, "two")).message).toContain("Filed ENG-3.");
});

test("a message that is sent again under one key is sent once, with the same answer", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  await rig.crew("run");
  const send = { action: "send", text: "Use semicolons" };
  const { ui, answers } = await askFourTimes(rig, `/runs/${id}`, send);

  expect(answers[0]).toMatchObject({ status: 200, run: "eng-1" });
  expect(answers).toEqual(Array(4).fill(answers[0]));
  expect(rig.record(id).messages).toMatchObject([{ text: send.text }]);

  await ask(ui, `/runs/${id}`, send, "two");
  expect(rig.record(id).messages).toHaveLength(2);
});

test("a board that is killed while it starts a ticket does not file that ticket again", async () => {
  const rig = await useRig();
  rig.linear.inject({ kind: "hang", operation: "commentCreate" });
  const first = await startUi(rig);
  const unanswered = ask(first, "/tickets", { text: "Add an export" }, "one").catch(() => undefined);
  await expect.poll(() => readIfPresent(rig.recordPath("ENG-1")), { interval: 10 }).toBeDefined();
  await first.signal("SIGKILL");
  await unanswered;

  const answer = await ask(await startUi(rig), "/tickets", { text: "Add an export" }, "one");

  expect(answer.message).toContain("Filed ENG-1.");
  expect(filings(rig)).toBe(1);
});

test("a request that was refused can be made again under its key", async () => {
  const rig = await useRig();
  const ui = await startUi(rig);
  const id = rig.addTicket();
  expect((await ask(ui, `/runs/${id}`, { action: "pause" }, "one")).status).toBe(400);
  await rig.crew("run");

  expect((await ask(ui, `/runs/${id}`, { action: "pause" }, "one")).status).toBe(200);
  expect(rig.state(id)).toBe("paused");
});
