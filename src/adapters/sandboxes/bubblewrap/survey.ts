import { dirname, resolve } from "node:path/posix";
import { CrewError } from "../../../domain/errors.ts";
import type { Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { scriptCommand } from "../../../os/shell.ts";
import survey from "./sh/survey.sh";

/** What a sandbox needs to know about its host. */
export interface Survey {
  bwrap: string | undefined;
  socat: string | undefined;
  canDisableUserNamespaces: boolean;
  canResetSignals: boolean;
  /** Of the paths asked about that exist, each with the path that it resolves to. */
  realPaths: Map<string, string>;
  /** Where the links in the searched directories lead, at the first step and at the last. */
  linkTargets: string[];
  /** Readable only because the user is root. */
  rootOnly: string[];
  gitConfig: string;
}

const SECTION = "\n--crew--\n";

/** One script, so one round trip. `searched` are directories of programs. */
export async function surveyHost(host: Host, paths: readonly string[], searched: readonly string[]): Promise<Survey> {
  const inputs = { is_root: host.uid === 0, searched: searched.join("\n"), section: SECTION };
  const result = await host.exec({ ...scriptCommand(survey, inputs, ...paths), cwd: "/" });
  const sections = result.stdout.split(SECTION);
  if (sections.length < 9) {
    throw new CrewError(`Could not look for bubblewrap: ${describeFailure(result)}`, { kind: "unavailable" });
  }
  const [bwrap, socat, help, resets, present, real, links, rootOnly] = sections.map((section) =>
    section.split("\n").filter(Boolean),
  );
  return {
    bwrap: bwrap?.[0],
    socat: socat?.[0],
    canDisableUserNamespaces: help?.some((line) => line.includes("--disable-userns")) ?? false,
    canResetSignals: resets?.[0] === "yes",
    realPaths: new Map(present?.map((path, index) => [path, real?.[index] ?? path])),
    linkTargets: (links ?? []).map((line) => resolve("/", ...line.split("\t"))).filter((path) => dirname(path) !== "/"),
    rootOnly: rootOnly ?? [],
    gitConfig: sections.slice(8).join(SECTION),
  };
}
