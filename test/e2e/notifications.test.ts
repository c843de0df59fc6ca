import { expect, test } from "vitest";
import { serveOnGithub, turn } from "../support/delivery-rig.ts";
import { startFakeWebhook, TOKEN } from "../support/fake-webhook.ts";
import { useRig } from "../support/use-rig.ts";

test("ready work and a held ticket are told once each, across restarts, a 429 and an outage", async () => {
  const rig = await useRig();
  await serveOnGithub(rig);
  const webhook = await startFakeWebhook(rig.machine, "discord");
  const command = `echo "$CREW_TICKET $CREW_STATE" >>${rig.probe}/notified`;
  rig.configure({ notifications: { command, webhook: webhook.url } });
  const held = rig.addTicket({ title: "@everyone", description: "Nowhere." });
  webhook.answers.push({ status: 429, body: '{"retry_after":0.5}' }, { status: 502, body: webhook.url });
  const printed = [(await rig.crew("run")).all];
  expect([webhook.requests.length, rig.probed("notified")]).toEqual([1, `${held} held`]);

  const ready = rig.addTicket();
  rig.script(ready, [`echo ${webhook.url}; ${turn()}`, "exit 0"]);
  const watch = rig.watch();
  await expect.poll(() => webhook.shown.length).toBe(2);
  await watch.signal("SIGINT");
  expect(webhook.shown.toSorted()).toEqual([
    expect.stringMatching(new RegExp(`^${held} held: @everyone\n.*repositor`)),
    expect.stringMatching(new RegExp(`^${ready} in-review: .*\nno gates.*/pull/1$`, "s")),
  ]);

  // A turn that commits nothing brings the same work back to review.
  await rig.crew("send", ready, "Why so?");
  await expect.poll(() => rig.stateAfterPass(ready)).toBe("in-review");
  for (const args of [["run"], ["doctor"], ["journal", "--json"], ["logs", ready]])
    printed.push((await rig.crew(...args)).all);
  expect([webhook.shown.length, rig.probed("notified")]).toEqual([2, `${held} held\n${ready} in-review`]);
  expect(printed.join() + watch.output()).toContain("Discord at 127.0.0.1");
  expect(printed.join() + watch.output() + webhook.shown).not.toContain(TOKEN);

  // A hold that has ended is news when it comes again.
  for (const status of ["Backlog", "Todo"]) {
    rig.linear.setStatus(held, status);
    await rig.crew("run");
  }
  expect(webhook.shown).toHaveLength(3);

  // Each answer is news, although the commit stays the same.
  const asked = rig.addTicket();
  rig.script(asked, ["echo 'ANSWER: In the cache.'; exit 0", "echo 'ANSWER: Since May.'; exit 0"]);
  const lastShown = () => rig.crew("run").then(() => webhook.shown.at(-1));
  await expect.poll(lastShown).toContain("In the cache.");
  await rig.crew("send", asked, "Since when?");
  await expect.poll(lastShown).toContain("Since May.");
  expect(webhook.shown).toHaveLength(5);
});
