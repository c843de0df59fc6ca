import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { GATED, turn } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";

const names = (text: string) => expect.arrayContaining(text.trim().split(/\s+/));

test("`status --json` and `inbox --json` keep the names that programs already read", async () => {
  const rig = await useRig({ files: GATED, config: { delivery: "approve" } });
  const [offered, failed, working] = [rig.addTicket(), rig.addTicket(), rig.addTicket()];
  rig.addTicket({ description: "In no repository." });
  rig.script(offered, [turn()]);
  rig.script(failed, [`${commit()}; echo broken; exit 3`]);
  rig.watch();
  await expect
    .poll(() => [offered, failed, working].map(rig.state))
    .toEqual(["awaiting-approval", "failed", "working"]);
  const json = async (...args: string[]) => JSON.parse((await rig.crew(...args, "--json")).stdout);

  const status = await json("status");
  expect(Object.keys(status)).toEqual(names("runs queue queueAsOf launchesHeld watching problems damaged"));
  expect(Object.keys(status.queue[0])).toEqual(names("ticket title url reason held"));
  const run = await json("status", offered);
  expect(Object.keys(run)).toEqual(
    names(`ticket title url run state reason needsPerson dialog cleanupBlocked model host repository branch worktree
      head changedFiles overlaps round rounds attempt createdAt since ports tokens messages exitCode deniedHosts`),
  );
  expect(run).toMatchObject({ model: "scripted", attempt: 1, reason: expect.stringContaining("crew approve") });
  expect(run.rounds).toMatchObject([{ number: 1, commit: run.head, verdicts: [], outcome: expect.any(String) }]);
  expect((await json("status", failed)).lastFailure).toEqual({
    exitCode: 3,
    output: expect.stringContaining("broken"),
  });
  expect((await json("status", working)).lastActivityAt).toMatch(/^\d{4}-/);

  const inbox = await json("inbox");
  expect(Object.keys(inbox)).toEqual(names("items problems launchesHeld watching"));
  expect(inbox.items.map(({ kind }) => kind)).toEqual(["approval", "failed", "held"]);
  expect(Object.keys(inbox.items[0])).toEqual(names("kind ticket title url since text commands"));
  expect(Object.keys(await json("status", "--since", "1h"))).toEqual(
    names("since shipped needsYou stopped underWay queued spent launchesHeld watching problems"),
  );
});
