import { expect, test } from "vitest";
import { COMMAND_GROUPS } from "../../src/ui/cli/catalog.ts";
import { positionOf } from "../../src/ui/cli/commands/completions/position.ts";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { useUpkeepRig, worked } from "./worked-rig.ts";

const COMMANDS = Object.values(COMMAND_GROUPS).flat();
const offered = (line: string) => positionOf(COMMANDS, line.split(" ")).words.map(({ value }) => value);

test("offers every command, subcommand, option and choice of the catalog", () => {
  function check(path: string, spec) {
    for (const { flags, choices = [] } of spec.options ?? []) {
      const [flag] = /--[\w-]+/.exec(flags);
      expect(offered(`${path}-`)).toContain(flag);
      if (choices.length > 0) expect(offered(`${path}${flag} `)).toEqual(choices);
    }
    for (const subcommand of spec.subcommands ?? []) {
      const [name] = subcommand.usage.split(" ");
      expect(offered(path)).toContain(name);
      check(`${path}${name} `, subcommand);
    }
  }
  check("", { subcommands: COMMANDS });
});

test("tells an option's value from an argument, and offers no option twice", () => {
  expect(positionOf(COMMANDS, ["logs", "-n", "5", ""]).wants).toBe("ID");
  expect(positionOf(COMMANDS, ["logs", "ENG-1", ""]).wants).toBeUndefined();
  expect(offered("logs --follow -")).not.toContain("--follow");
  expect(offered("journal --type a -")).toContain("--type");
  expect(offered("journal --grep get ")).toContain("get");
  expect(offered("send ENG-1 some words ")).toEqual([]);
});

const SHELLS = {
  bash: { start: "bash --norc -i", setUp: `PS1='> '; eval "$(crew completions bash)"` },
  zsh: { start: "zsh -f -i", setUp: `PS1='> '; autoload compinit; compinit -u; eval "$(crew completions zsh)"` },
  "zsh from a file": {
    start: "zsh -f -i",
    setUp: "PS1='> '; fpath=(~ $fpath); crew completions zsh > $fpath[1]/_crew; autoload compinit; compinit -u",
  },
  fish: {
    start: "fish --no-config -i",
    setUp: "set -g fish_autosuggestion_enabled 0; function fish_prompt; echo '> '; end; crew completions fish | source",
  },
};

test.each(Object.entries(SHELLS))("Tab completes in %s, with no config", async (_, { start, setUp }) => {
  const rig = await useUpkeepRig();
  const { machine } = rig;
  const id = await worked(
    rig,
    "true",
    rig.addTicket({ title: `$(touch ${rig.probe}/ran) \`touch ${rig.probe}/ran\`: it's` }),
  );
  const waits = ["OPS-7", `ENG-$(touch ${rig.probe}/ran)`].map((identifier) => ({
    ticket: { identifier, title: "t" },
  }));
  writeFile(`${machine.stateDir}/queue.json`, JSON.stringify({ waits, problems: [] }));
  writeFile(`${machine.home}/notes.yaml`, "");
  writeFile(rig.configPath, "not a config");
  machine.program("crew", `#!/bin/sh\nexec '${process.execPath}' '${CREW_BIN}' "$@"\n`);
  const keys = (...args: string[]) => machine.tmux("send-keys", "-t", "=shell:", ...args);
  const lastLine = async () =>
    (await machine.tmux("capture-pane", "-p", "-t", "=shell:")).stdout.trim().split("\n").at(-1);
  await machine.tmux("new-session", "-d", "-s", "shell", "-x", "200", "-c", machine.home, start);
  await keys(setUp, "Enter");
  await expect.poll(lastLine).toBe(">");

  for (const [typed, completed] of [
    ["resc", "rescue"],
    ["service unin", "service uninstall"],
    ["cleanup --dr", "cleanup --dry-run"],
    ["usage --by m", "usage --by model"],
    ["usage --by=m", "usage --by=model"],
    ["repos check notes", "repos check notes.yaml"],
    ["attach ", `attach ${id}`],
    ["setup en", `setup ${id}`],
    ["run --ticket O", "run --ticket OPS-7"],
  ]) {
    await keys("C-u", `crew ${typed}`, "Tab");
    await expect.poll(lastLine).toBe(`> crew ${completed}`);
  }
  const answer = await machine.run(["crew", "completions", "fish", "--answer"], { input: "crew\0attach\0\0" });
  expect(answer.stdout).toContain(`${id}\t${rig.state(id)}: $(touch`);
  expect(rig.probed("ran")).toBeUndefined();
});
