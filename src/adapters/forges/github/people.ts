import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { ForgeRepository } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { fullName } from "./access.ts";
import { rest } from "./gh.ts";

const KEPT_MS = 10 * 60_000;
const granted = z.object({ permission: z.string(), role_name: z.string().nullish() });

export type HasAccess = (repository: ForgeRepository, isPrivate: boolean, login: string) => Promise<boolean>;

/** Whether someone was given access to a repository. False too while GitHub will not say. */
export function openPeople(host: Host): HasAccess {
  const known = new Map<string, { has: boolean; until: number }>();
  let limitedUntil = 0;

  return async (repository, isPrivate, login) => {
    const path = `repos/${fullName(repository)}/collaborators/${encodeURIComponent(login)}/permission`;
    const key = `${repository.host}/${path}`;
    const now = Date.now();
    const last = known.get(key);
    if (now < Math.max(last?.until ?? 0, limitedUntil)) return last?.has ?? false;
    try {
      const { data } = granted.safeParse((await rest(host, repository.host, "GET", path)).body);
      // Everyone can read a public repository. `write` stands for maintain too, and `read` for triage.
      const levels = ["admin", "write", ...(isPrivate ? ["read"] : [])];
      const has = data !== undefined && (levels.includes(data.permission) || data.role_name === "triage");
      for (const [other, { until }] of known) if (until + KEPT_MS < now) known.delete(other);
      known.set(key, { has, until: now + KEPT_MS });
      return has;
    } catch (error) {
      if (!(error instanceof CrewError)) throw error;
      limitedUntil = error.retryAt ?? 0;
      return false;
    }
  };
}
