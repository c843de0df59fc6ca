import { expect, onTestFinished, test } from "vitest";
import { launchChromium, startUi } from "../board/browser.ts";
import { commit } from "../support/crew-rig.ts";
import { turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const KEY = "q7Zk2Lm9Xw4Rt8Vb1c";
const CODE = "https://${user}:${readKeys()}@example.test";

test("the board, crew diff and the reviewer see the code that is pushed, and a mask is marked as one", async () => {
  const rig = await useRig({
    files: { ".gitattributes": "*.js -diff\n" },
    config: { delivery: "approve", sandbox: { env: ["PAYMENTS"] }, team: { reviewer: { agent: "reviewer" } } },
  });
  rig.machine.env.PAYMENTS = KEY;
  const lookAlike = "[redacted] ⟦masked: the value of PAYMENTS⟧";
  writeFile(`${rig.probe}/app.js`, `${CODE}\n${lookAlike}\nif (admin\u202e) run\u{e0041}()\n`);
  const id = rig.addTicket();
  rig.script(id, [`cp ${rig.probe}/app.js .; ${turn()}`, `echo "key $PAYMENTS" >>app.js; ${commit()}`]);
  const message = `${CODE} needs Bearer process.env.API_TOKEN`;
  writeFile(`${rig.probe}/verdict`, JSON.stringify({ summary: "Fine.", findings: [{ severity: "nit", message }] }));
  rig.script(id, [`cat ${rig.probe}/verdict; exit 0`], "reviewer");
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("awaiting-approval");

  expect(rig.prompts(id, "reviewer")[0]).toContain(`+${CODE}`);
  expect(rig.record(id).checking.rounds[0].verdicts[0].findings[0].message).toBe(message);
  const { from, commit: head } = rig.record(id).change;
  expect((await rig.crew("diff", id)).all).toBe(
    await rig.machine.git(rig.repository.clone, "diff", "--text", from, head),
  );

  await rig.crew("reject", id, "Add the key");
  await expect.poll(() => rig.record(id).change?.commit ?? head).not.toBe(head);
  delete rig.machine.env.PAYMENTS;
  const mark = "⟦masked 2: the value of PAYMENTS⟧";
  const { stdout, stderr } = await rig.crew("diff", id);
  expect([stdout, stderr]).toEqual([expect.stringContaining(`+key ${mark}\n`), expect.stringContaining(mark)]);

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto((await startUi(rig)).url);
  await page
    .getByRole("link", { name: new RegExp(id) })
    .first()
    .click();
  await page.getByRole("link", { name: /^Diff/ }).click();
  await expect
    .poll(() => page.locator(".line.added").allTextContents())
    .toEqual([`1+${CODE}`, `2+${lookAlike}`, "3+if (admin⟨U+202E⟩) run⟨U+E0041⟩()", `4+key ${mark}`, "1+work"]);
  expect(await page.locator(".masked").allTextContents()).toEqual([mark]);
});
