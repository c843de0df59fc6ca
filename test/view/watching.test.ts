import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { paced } from "../../src/app/watch/subscription.ts";
import { announceWatching, isWatching } from "../../src/store/watcher.ts";
import type { Rig } from "../support/crew-rig.ts";
import { useMachine } from "../support/use-machine.ts";
import { useRig } from "../support/use-rig.ts";

async function occupyPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { port: (server.address() as { port: number }).port, free: () => once(server.close(), "close") };
}

async function eventCount(rig: Rig, type: string) {
  return JSON.parse((await rig.crew("journal", "--type", type, "--format", "json")).stdout).length;
}

test("edits are taken up however they are saved, and a broken one is refused once and changes nothing", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1, pollIntervalMilliseconds: 300 } } });
  const ids = [rig.addTicket(), rig.addTicket(), rig.addTicket()];
  const working = () => ids.filter((id) => rig.state(id) === "working").length;
  const source = readFileSync(rig.configPath, "utf8");
  const capped = (cap: number) => source.replace('"maximumInProgress": 1', `"maximumInProgress": ${cap}`);
  const dotfile = join(rig.machine.home, "dotfile.ts");
  renameSync(rig.configPath, dotfile);
  symlinkSync(dotfile, rig.configPath);
  const watch = rig.watch();
  await expect.poll(working).toBe(1);

  writeFileSync(dotfile, "export default {");
  await expect.poll(watch.output).toContain("The config was not reloaded");
  writeFileSync(`${dotfile}~`, capped(2));
  renameSync(`${dotfile}~`, dotfile);
  await expect.poll(working).toBe(2);

  rmSync(rig.configPath);
  await expect.poll(watch.output).toContain("is gone");
  writeFileSync(rig.configPath, `\ufeff${capped(3).replaceAll("\n", "\r\n")}`);
  await expect.poll(working).toBe(3);

  rig.configure({ workspace: { projectDir: rig.machine.home } });
  await expect.poll(watch.output).toContain("changes workspace.projectDir while runs are active");

  expect((await watch.signal("SIGTERM")).exitCode).toBe(0);
  expect([await eventCount(rig, "config.reloaded"), await eventCount(rig, "config.refused")]).toEqual([2, 3]);
  await expect.poll(() => ids.map((id) => rig.prompts(id).length)).toEqual([1, 1, 1]);
  expect((await rig.status()).runs.map(({ state }) => state)).toEqual(["working", "working", "working"]);
});

test("a launch that is under way when the config changes is finished, once", async () => {
  const rig = await useRig({ linear: { latencyMs: 2500 } });
  const id = rig.addTicket();
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("preparing");

  rig.configure({ orchestrator: { maximumInProgress: 7 } });

  await expect.poll(watch.output).toContain("the config was reloaded");
  await expect.poll(() => rig.linear.statusOf(id)).toBe("In Progress");
  await expect.poll(() => rig.prompts(id)).toHaveLength(1);
  expect([rig.record(id).launch.sequence, rig.linear.comments(id).length]).toEqual([1, 1]);
});

test("a webhook needs its secret, brings a poll, and outlives a move to a port that is taken", async () => {
  const [{ port, free }, taken] = [await occupyPort(), await occupyPort()];
  await free();
  const rig = await useRig({ config: { linear: { webhookPort: port } } });
  const refused = await rig.crew("run", "--watch");
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("LINEAR_WEBHOOK_SECRET") });

  rig.machine.env.LINEAR_WEBHOOK_SECRET = "a signing secret";
  const watch = rig.watch();
  const polls = () => rig.linear.requests.filter(({ operation }) => operation === "Board").length;
  await expect.poll(polls).toBe(1);
  rig.configure({ linear: { webhookPort: taken.port } });
  await expect.poll(watch.output).toContain(`Cannot listen for webhooks on port ${taken.port}`);

  const body = JSON.stringify({ webhookTimestamp: Date.now() });
  const headers = { "linear-signature": createHmac("sha256", "a signing secret").update(body).digest("hex") };
  expect((await fetch(`http://127.0.0.1:${port}`, { method: "POST", headers, body })).status).toBe(200);
  await expect.poll(polls).toBe(2);
});

test("the first webhook polls at once, and an hour's flood costs under 200 polls", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const poll = vi.fn();
  const wake = paced(poll);
  wake();
  wake();
  expect(poll).toHaveBeenCalledOnce();
  vi.advanceTimersByTime(1000);
  expect(poll).toHaveBeenCalledTimes(2);
  for (let tenth = 0; tenth < 36_000; tenth++) {
    wake();
    vi.advanceTimersByTime(100);
  }
  expect(poll.mock.calls.length).toBeGreaterThan(100);
  expect(poll.mock.calls.length).toBeLessThan(200);
});

test("status knows whether a crew is watching, even after kill -9, and `crew watch` is not one", async () => {
  const rig = await useRig();
  const beside = rig.start("watch");
  await expect.poll(beside.output).toContain("No crew is watching");
  expect((await rig.crew("status")).stdout).toContain("No crew is watching");

  const id = rig.addTicket({ title: "Plain \x1b[31mwords" });
  const watch = rig.watch();
  await expect.poll(beside.output).toContain(`${id}: working`);
  expect(beside.output() + watch.output()).not.toContain("\x1b");
  expect((await rig.status()).watching).toBe(true);

  await watch.signal("SIGKILL");
  const json = rig.start("watch", "--json");
  await expect.poll(json.output).toContain('"watching":false');
  expect(JSON.parse(json.output().split("\n")[0]).runs).toMatchObject([{ ticket: id }]);
});

test("one crew leaving does not hide another, and askers never take each other for one", async () => {
  const { stateDir } = useMachine();
  const [first, second] = await Promise.all([announceWatching(stateDir), announceWatching(stateDir)]);
  first();
  expect(await isWatching(stateDir)).toBe(true);
  second();
  writeFileSync(join(stateDir, "watchers", "dead"), "");
  expect(await Promise.all([isWatching(stateDir), isWatching(stateDir)])).toEqual([false, false]);
});
