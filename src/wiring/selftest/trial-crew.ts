import { rmSync } from "node:fs";
import { join } from "node:path";
import { localHost } from "../../adapters/hosts/local.ts";
import { openSandbox } from "../../adapters/sandboxes/registry.ts";
import type { ThrowAway } from "../../demo/throw-away.ts";
import type { Crew } from "../../engine/crew.ts";
import type { ResolvedConfig } from "../../model/config.ts";
import { LOCAL_HOST } from "../../model/host.ts";
import type { Site } from "../../model/site.ts";
import { listIfPresent } from "../../os/files.ts";
import { once } from "../../os/memo.ts";
import { openCrew } from "../crew.ts";
import { openLocalSite, privateDirectories } from "../site.ts";

const silent = (): void => {};

/** A throw-away crew with the user's own models and sandbox. It retries nothing and pushes nothing. */
export async function openTrialCrew(sample: ThrowAway, own: ResolvedConfig): Promise<Crew> {
  const plain = sample.open({ delivery: "branch", orchestrator: { retries: 0 }, spares: { perRepository: 0 } }, silent);
  const { env } = (await plain.site(LOCAL_HOST)).host;
  const config = { ...plain.config, models: own.models, sandbox: own.sandbox };
  const user = localHost();
  // A refresh token works once. So the trial shares the login that the user's runs share, and never has a copy.
  const host = { ...localHost(env), secretDir: user.secretDir };
  const hidden = [...privateDirectories(host, config), ...privateDirectories(user, own)];
  const site = once<string, Site>(async () => ({
    ...(await openLocalSite(host, config, env)),
    sandbox: await openSandbox(host, config.sandbox, hidden),
  }));
  return { ...openCrew(config, { env, print: silent }), site };
}

/** A launch that never began leaves its script beside the shared login. */
export function removeSecretsOf(run: string): void {
  const { secretDir } = localHost();
  for (const name of listIfPresent(secretDir))
    if (name.startsWith(`${run}.`)) rmSync(join(secretDir, name), { force: true });
}
