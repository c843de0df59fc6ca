import * as z from "zod";
import type { SandboxConfig } from "../../domain/config.ts";
import { type Places, path, peek, section, text, variableName } from "../fields.ts";
import type { Config } from "../input.ts";
import type { Mistake } from "../mistakes.ts";

export const DEFAULT_BUILD_SECRETS = ["NPM_TOKEN", "BUF_TOKEN"];
const TRACKER_KEY = "LINEAR_API_KEY";

export const withoutTrackerKey = variableName.refine(
  (name) => name !== TRACKER_KEY,
  `${TRACKER_KEY} never enters a sandbox`,
);

export function sandboxSection(places: Places): z.ZodType<SandboxConfig, NonNullable<Config["sandbox"]>> {
  return section({
    kind: z.enum(["auto", "bubblewrap", "safehouse", "none"]).default("auto"),
    readable: z.array(path(places)).default([]),
    writable: z.array(path(places)).default([]),
    env: z.array(withoutTrackerKey).default([]),
    allowHosts: z.array(text).default([]),
  });
}

export function sandboxMistakes(raw: unknown): Mistake[] {
  const names = peek(raw, "sandbox", "env");
  const secrets = peek(raw, "remote", "secretNames") ?? DEFAULT_BUILD_SECRETS;
  if (!Array.isArray(names) || !Array.isArray(secrets)) return [];
  const trimmed = (name: unknown): string => String(name).trim();
  return names.map(trimmed).flatMap((name, index) => {
    const problem = `${name} is in remote.secretNames, so only the install step may see it`;
    return secrets.map(trimmed).includes(name) ? [{ key: `sandbox.env[${index}]`, problem }] : [];
  });
}
