import { hostname } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium, startUi } from "../board/browser.ts";
import type { Rig } from "../support/crew-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { openTerminal } from "./person.ts";

async function openBoard(rig: Rig) {
  const [browser, { url }] = await Promise.all([launchChromium(), startUi(rig)]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  return page;
}

test("the journal says who asked for each command, and through which interface", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  await rig.crew("run");
  const received = async () =>
    JSON.parse((await rig.crew("journal", "--type", "command.received", "--json")).stdout).reverse();

  await rig.crew("pause", id, "--dry-run");
  await rig.crew("pause", id);
  await rig.crew("allow", "docs.invalid");
  const person = await openTerminal(rig);
  await person.enter("crew watch");
  await person.sees("r resume");
  await person.press("r");
  await expect.poll(received).toHaveLength(3);
  await (await startUi(rig)).post("/launches", { held: true });

  const name = `${rig.machine.host().user}@${hostname()}`;
  await expect
    .poll(received)
    .toMatchObject([
      { actor: "person", ticket: id, payload: { action: "pause", via: "cli", name } },
      { payload: { action: "allow", via: "cli", name } },
      { ticket: id, payload: { action: "resume", via: "terminal view", name } },
      { summary: `${name} asked for hold-launches through the board` },
    ]);
});

test("a watcher's trouble with its tracker shows everywhere, until it is over or the watcher is gone", async () => {
  const rig = await useRig({ config: { orchestrator: { pollIntervalMilliseconds: 300 } } });
  const page = await openBoard(rig);
  const beside = rig.start("watch", "--json");
  const lastLine = () => beside.output().split("\n").at(-2) ?? "";
  const showing = async () => {
    const texts = [(await rig.crew("status")).stdout, lastLine(), await page.locator("body").innerText()];
    return texts.map((text) => text.includes("Internal error"));
  };
  const breakTracker = () => rig.linear.inject({ kind: "fail", times: Number.POSITIVE_INFINITY });

  breakTracker();
  const watch = rig.watch();
  await expect.poll(showing).toEqual([true, true, true]);
  rig.linear.clearFaults();
  await expect.poll(showing).toEqual([false, false, false]);
  expect(JSON.parse(lastLine())).toMatchObject({ watching: true, problems: [] });

  breakTracker();
  await expect.poll(showing).toEqual([true, true, true]);
  await watch.signal("SIGKILL");
  await expect.poll(showing).toEqual([false, false, false]);
  expect(JSON.parse(lastLine())).toMatchObject({ watching: false, problems: [] });
});

test("a run that waits for a slot says so everywhere, with or without a watcher, until it is paused", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1 } } });
  const id = rig.addTicket();
  await rig.crew("run");
  await rig.crew("pause", id);
  rig.addTicket();
  await rig.crew("run");
  const wait = "waiting for a slot: all 1 are taken";
  const [page, person] = await Promise.all([openBoard(rig), openTerminal(rig)]);
  await person.enter("crew watch");
  const plain = rig.start("watch");
  const card = page.locator(`.card[data-ticket=${id}]`);
  const timesTold = async () => {
    const [all, one] = await Promise.all([rig.crew("status"), rig.crew("status", id)]);
    const texts = [all.stdout, one.stdout, await person.screen(), await card.innerText()];
    return texts.map((text) => text.split(wait).length - 1);
  };

  expect((await rig.crew("resume", id)).stdout).toContain(wait);
  await expect.poll(timesTold).toEqual([1, 1, 1, 1]);
  await expect.poll(plain.output).toContain(`${id}: waiting: resumed by a person: ${wait}`);
  expect((await rig.status(id)).waitingFor).toMatchObject({ code: "no-slot", message: wait });

  const watch = rig.watch();
  await person.sees(new RegExp(`${id} +queued`));
  await expect.poll(timesTold).toEqual([1, 1, 1, 1]);
  await card.click();
  await expect.poll(() => page.locator(".situation").textContent()).toContain(wait);
  await page.goBack();

  await watch.signal("SIGTERM");
  await rig.crew("pause", id);
  await expect.poll(timesTold).toEqual([0, 0, 0, 0]);
});

test("a watch that cannot read the runs at all says why, and ends", async () => {
  const rig = await useRig();
  await rig.machine.run(["sh", "-c", `mkdir -p ${rig.machine.stateDir}; touch ${rig.machine.stateDir}/runs`]);
  expect(await rig.crew("watch", "--json")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("ENOTDIR") });
});
