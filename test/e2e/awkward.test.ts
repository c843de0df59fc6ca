import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NO_FINDINGS } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

test("an oddly named ticket goes through every phase when HOME and projectDir are links with odd names", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "install: echo installed\ngates:\n  old: exit 1\n" } });
  const { machine } = rig;
  installClaude(machine);
  const home = join(machine.root, "Jo's hôme $x");
  symlinkSync(machine.home, home);
  machine.env.HOME = home;
  renameSync(join(home, "dev"), join(machine.root, "my wörk"));
  symlinkSync(join(machine.root, "my wörk"), join(home, "dev"));
  rig.configure({
    linear: undefined,
    tickets: { directory: "~/tickets" },
    workspace: { projectDir: "~/dev" },
    team: { reviewer: { agent: "reviewer" } },
  });
  rig.script("any", [`git status >/dev/null || exit 1; ${NO_FINDINGS}`], "reviewer");
  const setStatus = (status: string) =>
    writeFile(
      join(home, "tickets", "-Fix the café's $bug..(2).lock.md"),
      `---\nstatus: ${status}\nlabels: [agent-claude]\n---\n# It\nIn acme/shop. @@commit\n`,
    );
  setStatus("todo");
  rig.watch();

  await expect.poll(async () => (await rig.status()).runs[0]?.state, { interval: 1000 }).toBe("in-review");
  setStatus("done");

  await expect.poll(() => readdirSync(join(home, "dev/acme")).filter((name) => name[0] !== ".")).toEqual(["shop"]);
});
