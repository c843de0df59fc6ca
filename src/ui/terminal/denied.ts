import type { RunView } from "../../app/view.ts";
import { destinationOf, explainDenial } from "../../domain/denial.ts";

const MAX_EXPLAINED = 5;

/** Each host with its count. The latest also have their cause and remedy. */
export function deniedNote({ deniedHosts }: RunView): string {
  const notes = deniedHosts.toReversed().map((denial, index) => {
    const { why, remedy } = explainDenial(denial);
    const counted = `${destinationOf(denial)} (${denial.count})`;
    return index < MAX_EXPLAINED ? `${counted}: ${why}; ${remedy}` : counted;
  });
  return notes.join(". ");
}
