import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer, get } from "node:http";
import { expect, test } from "vitest";
import { turn } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { linkOf, startUi } from "./browser.ts";
import { seedRun } from "./seed.ts";

async function* eventsOf(ui, lastId = "") {
  const response = await ui.api("/events", { headers: { "Last-Event-ID": lastId } });
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (text + chunk).split("\n\n");
    text = blocks.pop();
    for (const block of blocks.filter((each) => !each.startsWith(":"))) {
      const field = (name) => new RegExp(`^${name}: (.*)$`, "m").exec(block)[1];
      yield { id: field("id"), event: field("event"), data: JSON.parse(field("data")) };
    }
  }
}

async function eventsUntil(ui, lastId, text: string) {
  const events = [];
  for await (const event of eventsOf(ui, lastId)) if (events.push(event) && JSON.stringify(event).includes(text)) break;
  return events;
}

test("the API needs the token, the board's own Host and Origin, and a small JSON body", async () => {
  const rig = await useRig();
  const ui = await startUi(rig);
  const status = async (response) => (await response).status;
  const withHost = async (Host: string) => {
    const request = get(`${ui.origin}/api/runs`, { headers: { Host, Authorization: `Bearer ${ui.token}` } });
    return (await once(request, "response"))[0].resume().statusCode;
  };

  for (const path of ["/runs", "/events", "/runs/eng-1/diff", "/nothing", `/runs?token=${ui.token}`, ""]) {
    expect(await status(fetch(`${ui.origin}/api${path}`)), path).toBe(401);
  }
  expect(await status(fetch(`${ui.origin}/api/launches`, { method: "POST", body: '{"held":true}' }))).toBe(401);
  expect(await status(ui.api("/runs", { headers: { Authorization: "Bearer wrong" } }))).toBe(401);
  expect(await (await ui.api("/runs")).json()).toMatchObject({ runs: [], launchesHeld: false });
  const hosts = [`localhost:${ui.port}`, `board.invalid:${ui.port}`, "127.0.0.1:1"];
  expect(await Promise.all(hosts.map(withHost))).toEqual([200, 403, 403]);
  for (const Origin of ["http://127.0.0.1:1", "https://board.invalid", "null"]) {
    expect(await status(ui.api("/runs", { headers: { Origin } }))).toBe(403);
  }
  expect(await status(ui.post("/tickets", { text: "x".repeat(1_100_000) }))).toBe(413);
  expect(await status(ui.api("/tickets", { method: "POST", body: "{" }))).toBe(400);
  expect(await status(ui.post("/launches", { held: "yes" }))).toBe(400);
  expect(await status(ui.api("/runs/..%2F..%2Fqueue"))).toBe(400);
  expect((await (await ui.api("/journal?severity=loud")).json()).error).toContain("info, warning, error");

  for (const { headers } of [await fetch(ui.origin), await fetch(`${ui.origin}/api/runs`), await ui.api("/runs/x")]) {
    expect(headers.get("Content-Security-Policy")).toMatch(/^default-src 'none'(?!.*unsafe)/);
    expect([headers.get("Referrer-Policy"), headers.get("Set-Cookie")]).toEqual(["no-referrer", null]);
  }
  expect((await ui.signal("SIGINT")).exitCode).toBe(0);
  expect((await rig.machine.run(["grep", "-r", "-e", ui.token, rig.machine.home])).exitCode).toBe(1);
});

test("a second board points to the first, a killed one is replaced, and a bad port is named", async () => {
  const rig = await useRig();
  const first = await startUi(rig);
  expect(await rig.crew("ui", "--no-open", "--port", "0")).toMatchObject({
    exitCode: 0,
    stdout: `The board is already running at ${first.url}`,
  });
  expect(statSync(`${rig.machine.stateDir}/board-link`).mode & 0o777).toBe(0o600);
  await first.signal("SIGKILL");

  const other = createServer().listen(0, "127.0.0.1");
  rig.machine.onDispose(() => other.close());
  await once(other, "listening");
  const taken = await rig.crew("ui", "--no-open", "--port", String(other.address().port));
  expect(taken).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/another program.*--port/) });
  expect((await rig.crew("ui", "--port", "70000")).exitCode).toBe(2);
  expect((await startUi(rig)).token).not.toBe(first.token);
});

test("the browser is opened with a code that works once, never with the token", async () => {
  const rig = await useRig();
  for (const name of ["xdg-open", "open"]) rig.machine.program(name, `#!/bin/sh\necho "$1" >${rig.probe}/opened\n`);
  const { origin, token } = await linkOf(rig.start("ui", "--port", "0"));
  await expect.poll(() => rig.probed("opened")).toContain(`${origin}/#invitation=`);
  const code = rig.probed("opened").split("=")[1];
  const redeem = () => fetch(`${origin}/invitation`, { method: "POST", body: JSON.stringify({ code }) });

  expect(code).not.toBe(token);
  expect(await (await redeem()).json()).toEqual({ token });
  expect((await redeem()).status).toBe(401);
});

test("events resume after the last one seen, and after a restart begin with a snapshot", async () => {
  const rig = await useRig();
  const ui = await startUi(rig);
  seedRun(rig.machine.stateDir, "ENG-7", { state: "paused" });
  const { id } = (await eventsUntil(ui, "", "ENG-7")).at(-1);
  seedRun(rig.machine.stateDir, "ENG-8", { state: "paused" });
  await expect.poll(async () => (await (await ui.api("/runs")).json()).runs.length).toBe(2);

  const missed = await eventsUntil(ui, id, "ENG-8");

  const [epoch, sequence] = id.split("-");
  expect(missed.map((event) => event.id)).toEqual(missed.map((_, index) => `${epoch}-${Number(sequence) + index + 1}`));
  expect(missed.flatMap(({ data }) => data.runs?.put ?? []).map(({ ticket }) => ticket)).toEqual(["ENG-8"]);
  await ui.signal("SIGINT");
  const [first] = await eventsUntil(await startUi(rig), id, "ENG-8");
  expect([first.event, first.data.runs.length]).toEqual(["snapshot", 2]);
});

test("an approval holds only for the commit that was shown, and needs no watching crew", async () => {
  const rig = await useRig({ config: { delivery: "approve" } });
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("awaiting-approval");
  const ui = await startUi(rig);

  const stale = await ui.post(`/runs/${id}`, { action: "approve", commit: "0".repeat(40) });
  expect((await stale.json()).error).toContain("has changed since you looked");
  expect((await ui.post(`/runs/${id}`, { action: "approve" })).status).toBe(400);
  expect(rig.state(id)).toBe("awaiting-approval");

  await ui.post(`/runs/${id}`, { action: "approve", commit: rig.record(id).head });
  await expect.poll(() => rig.state(id)).toBe("in-review");
});

test("the board starts nothing by itself, and follows edits to the config", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  const ui = await startUi(rig);
  rig.configure({ models: { definitions: { newcomer: { cmd: "agent developer" } } } });

  await expect.poll(async () => (await (await ui.api("/choices")).json()).models).toContain("newcomer");

  seedRun(rig.machine.stateDir, "ENG-7", { state: "paused" });
  expect(await eventsUntil(ui, "", "ENG-7")).not.toEqual([]);
  expect([rig.state(id), rig.linear.statusOf(id)]).toEqual([undefined, "Todo"]);
});

test("no other command pays for loading hono", () => {
  const bundle = (name: string) => readFileSync(new URL(`../../dist/${name}`, import.meta.url), "utf8");
  expect([bundle("main.cjs"), bundle("board/hono.cjs")].map((text) => text.includes("RegExpRouter"))).toEqual([
    false,
    true,
  ]);
});
