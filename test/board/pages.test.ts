import { existsSync, readFileSync } from "node:fs";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { answer, finding, GATED, NO_FINDINGS, remoteTip, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";
import { launchChromium, linkOf, startUi } from "./browser.ts";
import { seedRun, spent } from "./seed.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** The test fails if the page throws, breaks its policy or asks any other server for anything. */
async function visit({ url, origin }, options = {}) {
  const page = await browser.newPage(options);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const region = (name: string) => page.getByRole("region", { name, exact: true });
  const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
  return {
    page,
    region,
    inRegion: (name: string) => textOf(region(name)),
    inPage: () => textOf(page.locator("body")),
    press: (name: string | RegExp) => page.getByRole("button", { name }).last().click(),
    follow: (name: string) => page.getByRole("link", { name: new RegExp(`^${name}`) }).click(),
  };
}

test("crew demo --ui shows its tickets through to delivery, takes a new one, and clears up on Ctrl-C", async () => {
  const rig = await useRig();
  const demo = rig.start("demo", "--ui", "--no-open");
  const { page, inRegion, inPage, follow, press } = await visit(await linkOf(demo));

  await inRegion("Done").toContain("DEMO-1");
  await inRegion("In review").toMatch(/DEMO-2.*DEMO-3|DEMO-3.*DEMO-2/s);
  await inPage().not.toContain("No crew is watching");
  expect(page.url()).not.toContain("token");
  await follow("DEMO-2");
  await follow("Rounds");
  await inRegion("Round 1").toMatch(/failed.*node --test.*AssertionError/s);
  await inRegion("Round 2").toContain("passed");
  await follow("Diff");
  await expect.poll(() => page.locator(".line.added .hljs-keyword").allInnerTexts()).toContain("export");
  await follow("Timeline");
  await inPage().toMatch(/branch\.pushed.*worktree\.created.*preparing/s);

  await follow("Health");
  await inPage().toMatch(/\d+ passed/);
  await follow("New ticket");
  await page.getByLabel("What should be done?").fill("Say hello");
  await press("File and start");
  await inPage().toMatch(/in review.*Say hello/s);

  const { exitCode, all } = await demo.signal("SIGINT");
  expect(exitCode, all).toBe(0);
  expect([/TMUX_TMPDIR=(\S+)/.exec(all)[1], rig.machine.stateDir].filter(existsSync)).toEqual([]);
});

test("work is read, rejected and approved from the Needs you list", async () => {
  const team = { reviewer: { agent: "reviewer" }, lead: { agent: "lead" }, designer: { agent: "designer" } };
  const rig = await useRig({ files: GATED, config: { delivery: "approve", team } });
  const id = rig.addTicket();
  rig.script(id, [turn("work.txt", "first"), `seq 30000 >long.txt; ${turn("work.txt", "second")}`]);
  rig.script(id, [finding("nit", "Odd name"), NO_FINDINGS], "reviewer");
  rig.script(id, [answer({ criteria: ["The cart has it"] })], "lead");
  rig.script(id, [answer({ spec: "A blue button" })], "designer");
  rig.watch();
  const { page, region, inRegion, inPage, follow, press } = await visit(await startUi(rig));

  await region("Needs you").getByRole("link").click();
  await inPage().toMatch(/work\.txt.*first/s);
  await follow("Rounds");
  await inRegion("Round 1").toMatch(/nit.*work\.txt:1 Odd name/s);
  await follow("Spec");
  await inPage().toMatch(/The cart has it.*A blue button/s);
  await follow("Diff");
  await press("Reject");
  await page.getByLabel("What should the agent change?").fill("Say second");
  await press("Send back");
  await expect.poll(() => page.locator(".line.added").allTextContents()).toEqual(["1+second"]);
  expect(rig.prompts(id)[1]).toContain("Say second");

  await page.getByText("long.txt").click();
  await inPage().toMatch(/29,\d+ more/);
  await press(`Approve ${rig.record(id).head.slice(0, 7)}`);
  await expect.poll(() => remoteTip(rig, id)).toBe(rig.record(id).head);
  await follow("groundcrew");
  await inRegion("In review").toContain(id);
  await inPage().not.toContain("Needs you");
});

test("with no crew watching, a ticket is filed, watched, paused, written to, resumed and cleaned up", async () => {
  const rig = await useRig();
  const script = `echo early; curl -s --noproxy '' https://localhost; echo draft >draft.txt
    while [ ! -f ${rig.probe}/go ]; do sleep 0.1; done; echo later`;
  rig.script("any", [script]);
  const { page, inRegion, inPage, follow, press } = await visit(await startUi(rig));
  await inPage().toMatch(/No crew is watching.*No tickets yet/s);

  await page.keyboard.press("n");
  await page.getByLabel("What should be done?").fill(" ");
  await press("File and start");
  await inPage().toContain("The task is empty");
  await page.getByLabel("What should be done?").fill("Add a CSV export\n\nWith a header row.");
  await page.keyboard.press("Control+Enter");
  await inRegion("Terminal screen").toContain("early");
  writeFile(`${rig.probe}/go`, "");
  await inRegion("Terminal screen").toContain("later");
  const [{ ticket: id }] = (await rig.status()).runs;
  expect(rig.prompts(id)[0]).toContain("With a header row.");

  await follow("Network");
  await press("Allow localhost");
  await inPage().toMatch(/Added localhost to .*still cannot reach localhost.*private address/s);
  expect(readFileSync(`${rig.machine.home}/.config/groundcrew/allow-hosts`, "utf8")).toBe("localhost\n");
  expect((await rig.crew("journal", "--type", "host.allowed")).stdout).toContain("localhost");

  rig.script("any", ["true"]);
  await press("Pause");
  await expect.poll(() => rig.record(id).launch.phase).toBe("ended");
  await page.getByLabel("Message to the agent").fill("Use semicolons");
  await press("Send");
  await inPage().toContain("queued Use semicolons");
  await press("Resume");
  await expect.poll(() => rig.prompts(id)[1]).toContain("Use semicolons");

  await press("Clean up");
  await press("Cancel");
  expect(rig.record(id).cleaningUp).toBe(false);
  await press("Clean up");
  await page.getByRole("dialog").getByRole("button", { name: "Clean up" }).click();
  await inRegion("Saved work").toContain("refs/crew/");
  expect(existsSync(rig.worktree(id))).toBe(false);
  await follow("groundcrew");
  await inRegion("Done").toContain("Add a CSV export");
  await press("Hold launches");
  await inPage().toContain("Release launches");
  expect((await rig.status()).launchesHeld).toBe(true);
  rig.watch();
  await inPage().not.toContain("No crew is watching");
});

test("markup, escapes and odd addresses in tickets stay text", async () => {
  const rig = await useRig();
  const markup = "<img src=x><b>bold</b>";
  const fields = { title: `${markup}\u001b[31m\u202e`, url: "javascript:void 0", reason: `\`${markup}\`` };
  seedRun(rig.machine.stateDir, "ENG-7", { ...fields, state: "paused", summary: markup });
  const { page, inRegion, inPage, region } = await visit(await startUi(rig));

  await inRegion("Stopped").toContain(markup);
  await region("Stopped").getByRole("link").click();
  await inPage().toContain("The agent's summary");
  expect(await page.locator("h1").textContent()).toBe(markup);
  expect(await page.locator("main img, main a:not([href^='#/'])").count()).toBe(0);
});

test("usage, the journal and health can be read by keyboard, and no page overflows a narrow window", async () => {
  const rig = await useRig();
  const usage = [spent(0, { costUsd: 1.5 }), spent(20, { model: "small", costUsd: 0.25 })];
  seedRun(rig.machine.stateDir, "ENG-7", { usage, title: "long".repeat(60) });
  await rig.crew("pause");
  await rig.crew("allow", "docs.invalid");
  const { page, inRegion, inPage, press } = await visit(await startUi(rig), { viewport: { width: 360, height: 700 } });
  const overflows = () => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  await inRegion("Done").toContain("ENG-7");
  expect(await overflows()).toBe(false);

  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await inPage().toContain("The agent has printed nothing");
  await page.keyboard.press("7");
  await inRegion("By model").toMatch(/large.*\$1\.50.*small/s);
  expect(await overflows()).toBe(false);

  await page.keyboard.press("u");
  await inRegion("By ticket").toMatch(/ENG-7\s+3000/);
  await press("Cost");
  await press("7 days");
  await inRegion("By ticket").toContain("$1.50");
  await inRegion("By day").toContain(": $1.50");
  expect(await overflows()).toBe(false);

  await page.keyboard.press("o");
  const types = () => expect.poll(() => page.locator(".entry-type").allInnerTexts());
  await types().toEqual(["command.received", "host.allowed", "command.received", "launches.held"]);
  expect(await overflows()).toBe(false);
  await page.getByLabel("Type").selectOption("launches.*");
  await types().toEqual(["launches.held"]);
  await rig.crew("resume");
  await types().toEqual(["launches.held", "launches.held"]);
  await page.getByLabel("Since").fill("soon");
  await inPage().toContain('"soon" is not a time');
  await page.keyboard.press("Escape");

  await page.keyboard.press("d");
  await inPage().toMatch(/\d+ passed.*sandbox/s);
  expect(await overflows()).toBe(false);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.keyboard.press("t");
  await page.reload();
  await expect.poll(background).not.toBe(light);
});

test("500 tickets are counted, drawn as they are needed, and found", async () => {
  const rig = await useRig();
  const ids = Array.from({ length: 500 }, (_, index) => rig.addTicket({ title: `Task number${index}.` }));
  await rig.crew("pause");
  await rig.crew("run");
  const { page, inRegion } = await visit(await startUi(rig));

  await inRegion("Queued").toMatch(/^Queued\s+500/);
  const drawn = await page.locator(".card").count();
  expect(drawn).toBeLessThan(100);
  await page.locator(".card").last().scrollIntoViewIfNeeded();
  await expect.poll(() => page.locator(".card").count()).toBeGreaterThan(drawn);
  await page.keyboard.press("/");
  await page.keyboard.type("number499.");
  await expect.poll(() => page.locator(".card b").allInnerTexts()).toEqual([ids[499]]);
});

test("a page says when it has no token or no server, and goes on with a restarted board's link", async () => {
  const rig = await useRig();
  const first = await startUi(rig);
  const { page, inPage } = await visit({ ...first, url: first.origin });
  await inPage().toContain("Open the board from its link");
  const { code } = await (await first.post("/invitations", {})).json();
  await page.goto(`${first.origin}/#invitation=${code}`);
  await inPage().toContain("No tickets yet");

  await first.signal("SIGINT");
  await inPage().toContain("does not answer");
  seedRun(rig.machine.stateDir, "ENG-7");
  const second = await startUi(rig, first.port);
  await inPage().toContain("Open the board from its link");
  await page.goto(second.url);
  await inPage().toMatch(/Live.*ENG-7/s);
});
