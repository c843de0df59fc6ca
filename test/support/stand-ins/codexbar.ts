import { rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../../src/os/files.ts";
import { type Machine, writeFile } from "../machine.ts";

/** Puts a `codexbar` on the machine's PATH. A provider with no answer fails as one that is not installed does. */
export function installCodexbar(machine: Machine) {
  const directory = join(machine.root, "codexbar");
  writeFile(join(directory, "calls"), "");
  machine.program(
    "codexbar",
    `#!/bin/sh
cd ${directory}
echo "$*" >> calls
while [ -e slow ]; do sleep 0.05; done
while [ $# -gt 0 ] && [ "$1" != --provider ]; do shift; done
if [ -f "$2.json" ]; then cat "$2.json"; exit "$(cat "$2.exit")"; fi
echo '[{"provider":"'"$2"'","source":"cli","error":{"code":2,"kind":"provider","message":"Not installed"}}]'
exit 2
`,
  );

  function answer(provider: string, reports: unknown, exitCode = 0) {
    writeFile(join(directory, `${provider}.exit`), String(exitCode));
    writeFile(join(directory, `${provider}.json`), typeof reports === "string" ? reports : JSON.stringify(reports));
  }

  return {
    answer,
    /** Its probe of Claude may take 84 s. No call answers until the function that this gives is called. */
    beSlow() {
      const path = writeFile(join(directory, "slow"), "");
      return () => rmSync(path);
    },
    setSessionUse(provider: string, usedPercent: number) {
      const usage = { primary: { usedPercent, windowMinutes: 300 }, accountEmail: "someone@example.com" };
      answer(provider, [{ provider, source: "oauth", usage }]);
    },
    calls: () => readIfPresent(join(directory, "calls"))?.match(/.+/g) ?? [],
  };
}
