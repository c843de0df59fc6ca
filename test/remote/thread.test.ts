import { expect, test } from "vitest";
import { remoteTip, turn } from "../support/delivery-rig.ts";
import { useRemoteRig } from "./rig.ts";

test("on a runner, the agent starts from the ticket's base, and can read its files and its edit", async () => {
  const rig = await useRemoteRig("ssh");
  const { machine, repository, linear } = rig;
  const release = await machine.git(repository.remote, "commit-tree", "main^{tree}", "-p", "main", "-m", "Release");
  await machine.git(repository.remote, "branch", "release/1.2", release);
  const description = `In acme/shop. [a.txt](${linear.addUpload("ATTACHED", { type: "text/plain" })})\n\nBase: release/1.2`;
  const id = rig.addRemote({ description });
  const copy = (name: string) => `cp "$(printf %s "$2" | grep -o '/[^ ]*/${name}')" ${name}`;
  rig.script(id, [`${copy("file-1-a.txt")}; ${rig.until("edited")}; ${turn()}`, `${copy("ticket.md")}; ${turn()}`]);
  rig.watch();
  await expect.poll(() => rig.prompts(id)).toHaveLength(1);
  linear.update(id, { description: `${description}\n\nEDITED` });
  await rig.release("edited");

  await expect.poll(() => rig.state(id), { timeout: 60_000 }).toBe("in-review");
  const tip = await remoteTip(rig, id);
  const [file, edit] = await Promise.all(
    ["file-1-a.txt", "ticket.md"].map((name) => machine.git(repository.remote, "show", `${tip}:${name}`)),
  );
  expect([file, edit]).toEqual(["ATTACHED", expect.stringContaining("EDITED")]);
  expect(await machine.git(repository.remote, "rev-parse", `${tip}~2`)).toBe(release);
});
