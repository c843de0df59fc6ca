import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

test("a description over the limit holds only its own ticket, even when that is asked for", async () => {
  const rig = await useRig();
  const [long, fitting] = [1_000_001, 1_000_000].map((size) =>
    rig.addTicket({ description: "In acme/shop. ".padEnd(size, "x") }),
  );
  await rig.crew("run");
  expect((await rig.crew("run", "--ticket", long)).all).toContain("over 1,000,000 characters");
  expect([rig.state(long), rig.state(fitting)]).toEqual([undefined, "working"]);
  expect(rig.linear.comments(long)[0].body).toContain("over 1,000,000 characters");
});

test("crew new refuses a task over the limit", async () => {
  const rig = await useRig();
  const words = Array.from({ length: 3 }, () => "x".repeat(70_000));
  expect(await rig.crew("new", "--repo", "acme/shop", ...words)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("over 200000 characters"),
  });
});

test("an allow-list over the limit is named, and nothing starts", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  const path = writeFile(`${rig.machine.home}/.config/groundcrew/allow-hosts`, "#".repeat(2 ** 24 + 1));
  expect((await rig.crew("run")).all).toContain(`${path}: it is larger than 16 MiB`);
  expect([rig.linear.statusOf(id), rig.prompts(id)]).toEqual(["Todo", []]);
});
