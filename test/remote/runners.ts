import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Rig } from "../support/crew-rig.ts";
import { startSshd } from "../support/sshd.ts";
import { startSprites } from "../support/stand-ins/sprite.ts";

export const PROVIDERS = ["ssh", "sprite"] as const;
export type Provider = (typeof PROVIDERS)[number];

/** Starts runners for the rig's crew. Each gets the agent `scripted`. */
export async function addRunners(rig: Rig, provider: Provider, names = ["one"], settings: object = {}) {
  const { machine } = rig;
  const platform = provider === "sprite" ? await startSprites(machine) : undefined;
  const agent = readFileSync(join(machine.root, "bin/agent"), "utf8");
  const runners = [];
  for (const name of names) {
    const runner = platform ? { ...platform, ...platform.add(name) } : await startSshd(machine, { alias: name });
    runner.program("agent", agent);
    runners.push({
      ...runner,
      name,
      clone: join(runner.home, "dev", rig.repository.name),
      worktree: (id: string) => join(runner.home, "groundcrew/worktrees", `${rig.repository.name}-${id.toLowerCase()}`),
    });
  }
  rig.configure({
    remote: { provider, sshConfigFile: runners[0].configFile, runners: names.map((name) => ({ name, ...settings })) },
  });
  return runners;
}
