import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import type { Check } from "../../domain/check.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { Base } from "../../domain/worktree.ts";
import type { Crew } from "../../engine/crew.ts";
import { readIfPresent, replaceFile, unlessThrown } from "../../os/files.ts";
import { configuredGates } from "../../plan/rounds/team.ts";
import { duration } from "../../text/units.ts";

/** By host. `commands` is a digest of what was run. */
const trialsSchema = z.record(
  z.string(),
  z.object({
    at: z.number(),
    commit: z.string().optional(),
    commands: z.string().optional(),
    problems: z.array(z.string()),
  }),
);

function pathOf({ stateDir }: Crew, repository: string): string {
  return join(stateDir, "trials", `${encodeURIComponent(repository)}.json`);
}

function readTrials(crew: Crew, repository: string): z.infer<typeof trialsSchema> {
  return unlessThrown(() => trialsSchema.parse(JSON.parse(readIfPresent(pathOf(crew, repository)) ?? ""))) ?? {};
}

function commandsOf({ config }: Crew, repository: string, { settings }: Base): string {
  const commands = { ...settings, gates: configuredGates(repository, settings.gates, config) };
  return createHash("sha256").update(JSON.stringify(commands)).digest("hex");
}

export function keepTrial(
  crew: Crew,
  { repository, host }: { repository: string; host: string },
  base: Base | undefined,
  checks: readonly Check[],
): void {
  const problems = checks
    .filter(({ name, result }) => result === "fail" || name === "gates")
    .map(({ name, detail }) => `${name}: ${detail.split("\n")[0]}`);
  const trial = {
    at: Date.now(),
    commit: base?.commit,
    commands: base && commandsOf(crew, repository, base),
    problems,
  };
  replaceFile(pathOf(crew, repository), JSON.stringify({ ...readTrials(crew, repository), [host]: trial }));
}

/** The last `crew repos try` on each host. An old result is never a failure of the set-up as it is now. */
export function trialChecks(crew: Crew, repository: string, base: Base | undefined): Check[] {
  const trials = Object.entries(readTrials(crew, repository));
  if (trials.length === 0) {
    const remedy = `\`crew repos try ${repository}\` runs them in the sandbox.`;
    return [{ name: `install and gates of ${repository}`, result: "warn", detail: "never tried", remedy }];
  }
  return trials.map(([host, { at, commit, commands, problems }]): Check => {
    const isLocal = host === LOCAL_HOST;
    const name = `install and gates of ${repository}${isLocal ? "" : ` on ${host}`}`;
    const again = `\`crew repos try ${repository}${isLocal ? "" : ` --runner ${host}`}\``;
    const when = `${duration(Date.now() - at)} ago${commit ? `, at ${commit.slice(0, 7)}` : ""}`;
    const detail = problems.length > 0 ? [`tried ${when}`, ...problems].join("\n") : `passed ${when}`;
    if (base && commands && commands !== commandsOf(crew, repository, base)) {
      return {
        name,
        result: "warn",
        detail: `they have changed since: ${detail}`,
        remedy: `${again} tries them as they are now.`,
      };
    }
    if (problems.length === 0) return { name, result: "pass", detail };
    return { name, result: "warn", detail, remedy: `${again} tries again, and says how to mend each.` };
  });
}
