import type { Base } from "../domain/checkout.ts";
import type { ResolvedConfig } from "../domain/config.ts";

type Settings = NonNullable<Base["settings"]["pullRequest"]>;

/** Key by key, the user's own over the repository's. */
export function pullRequestSettings(base: Base | undefined, { pullRequest }: ResolvedConfig): Settings {
  const own = Object.entries(pullRequest).filter(([, value]) => value !== undefined);
  return { ...base?.settings.pullRequest, ...Object.fromEntries(own) };
}
