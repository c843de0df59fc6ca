import type { Site } from "../../domain/site.ts";
import type { Crew } from "../crew.ts";

/** All that the config lets an install see. Only its digest is stored. */
export function installEnvironment({ config, buildSecrets }: Crew, { host, sandbox }: Site): string {
  const passed = config.sandbox.env.map((name) => host.env[name]);
  return JSON.stringify([sandbox.kind, config.sandbox, passed, buildSecrets]);
}
