import type { DeniedHost } from "../model/sandbox.ts";
import type { Crew } from "./crew.ts";

/** The hosts that a run's sandboxes could not reach. */
export function deniedHostsOf(crew: Crew, { host, run }: { host: string; run: string }): Promise<DeniedHost[]> {
  return crew
    .site(host)
    .then((site) => site.egress.denied(run))
    .catch(() => []);
}
