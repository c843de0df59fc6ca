import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { patched } from "../src/domain/patch.ts";
import { because } from "../src/domain/reason.ts";
import { openRunStore } from "../src/store/runs.ts";
import { launchChromium, startUi } from "../test/board/browser.ts";
import { seedRun } from "../test/board/seed.ts";
import { withBench } from "./rig.ts";
import { deadlineRow, median, type Row, timeRow } from "./row.ts";

const LOADS = 7;
const CHANGES = 20;
const CHANGE_LIMIT_MS = 500;
const FRAME_MS = 16;
const VIEWPORT = { width: 1440, height: 900 };

/** Runs in the page: the time of the frame that first holds the text. */
function shownAt(text: string): Promise<number> {
  return new Promise((resolve) => {
    const look = () => document.body?.textContent.includes(text) && requestAnimationFrame(() => resolve(Date.now()));
    new MutationObserver((_, observer) => look() && observer.disconnect()).observe(document, {
      subtree: true,
      childList: true,
      characterData: true,
    });
    look();
  });
}

/** Three in five tickets are queued, one in five has a paused run, and one in five is finished. */
function measure(browser: Browser, tickets: number) {
  return withBench({ fileCount: 1 }, async (bench) => {
    const { stateDir } = bench.machine;
    bench.addTickets(tickets * 0.6);
    await bench.crew("pause");
    await bench.crew("run");
    for (let index = 0; index < tickets / 5; index++) {
      seedRun(stateDir, `RUN-${index}`, { state: "paused" });
      seedRun(stateDir, `OLD-${index}`);
    }
    const { url } = await startUi(bench);
    const page = await browser.newPage({ viewport: VIEWPORT });
    const loads: number[] = [];
    for (let sample = 0; sample < LOADS; sample++) {
      await page.goto("about:blank");
      const from = Date.now();
      await page.goto(url);
      loads.push((await page.evaluate(shownAt, "RUN-0")) - from);
    }

    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const busyMs = async () =>
      (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value * 1000;
    const store = openRunStore(stateDir);
    const [delays, costs]: number[][] = [[], []];
    for (let sample = 0; sample < CHANGES; sample++) {
      const reason = `change ${sample}.`;
      const shown = page.evaluate(shownAt, reason);
      // So that changes fall at every point between two passes.
      await sleep(100 + sample * 13);
      const [busyBefore, from] = [await busyMs(), Date.now()];
      store.save(patched(store.get("run-0"), { reason: because("paused", reason) }, from));
      delays.push((await shown) - from);
      costs.push((await busyMs()) - busyBefore);
    }
    await page.close();
    return { load: median(loads), slowest: Math.max(...delays), cost: median(costs) };
  });
}

export async function boardRows(): Promise<Row[]> {
  const browser = await launchChromium();
  try {
    const small = await measure(browser, 10);
    const large = await measure(browser, 500);
    const [board, against] = ["Web board of 500 tickets", "at 10"];
    const change = `${board}: a changed run record to the screen, slowest of ${CHANGES}`;
    return [
      deadlineRow(change, large.slowest, small.slowest, against, CHANGE_LIMIT_MS),
      timeRow("The same: loading the page", large.load, small.load, against, 2),
      deadlineRow("The same: the page's processor time for a change", large.cost, small.cost, against, FRAME_MS),
    ];
  } finally {
    await browser.close();
  }
}
