import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { Worktree } from "../../domain/worktree.ts";
import { answers, hostScript, outputOf, sh } from "../../git/script.ts";
import { processesAlive } from "../../os/processes.ts";
import { processToken } from "../launch/confine.ts";

/** What is on one host under one run's name, whether or not the run has a record. */
export interface Traces {
  name: string;
  /** `known` when this state directory has its working files. Another crew may be sharing the clone. */
  worktrees: { repository: string; worktree: Worktree; known: boolean }[];
  /** Working files of no worktree in any known repository. `store` when they may hold commits. */
  directories: { path: string; store: boolean }[];
  tokens: string[];
  terminal: boolean;
  secretFiles: string[];
}

export interface Survey {
  traces: Map<string, Traces>;
  /** Deletions that were cut short, and secrets staged for a command that never came. */
  litter: string[];
}

// Only crew writes `crew-state` in git's record of a worktree, or refs under refs/crew-runs. Those that
// lie deeper than a run's name belong to a worktree on a runner.
const SURVEY = sh`
list() { word=$1; shift; for path; do [ -e "$path" ] && say "$word $path"; done; }
index=0
while [ $# -gt 0 ]; do
  clone=$1 worktree=$2
  shift 2
  list "made-$index" "$clone"/.git/worktrees/crew-*/crew-state
  [ -d "$clone/.git" ] && in_clone for-each-ref --format="marked-$index %(refname)" refs/crew-runs
  list litter "\${worktree%/*}"/.crew-trash-*
  index=$((index + 1))
done
list litter "$state"/.crew-trash-*
list work "$state"/work/*
list store "$state"/work/*/control/git/pointer "$state"/work/*/git/logs
list secret "$secrets"/*
find "$secrets" -maxdepth 1 -type f -mmin +60 2>/dev/null | sed 's/^/old /'
if [ -d /proc/self ]; then cat /proc/[0-9]*/environ 2>/dev/null | tr '\0' '\n'; else ps -AEww -o command= | tr ' ' '\n'; fi |
  LC_ALL=C sed -n 's/^CREW_RUN=/token /p'
`;

const NAME = /^\w[\w.-]*(\+base)?$/;

/** The run that a second worktree belongs to. */
const ownerOf = (name: string): string => name.replace(/\+base$/, "");

function namesIn(lines: string[], pattern: RegExp): string[] {
  return [...new Set(lines.flatMap((line) => pattern.exec(line)?.[1] ?? []))].filter((name) => NAME.test(name));
}

/** Changes nothing. */
export async function survey(site: Site, repositories: readonly string[]): Promise<Survey> {
  const { host, worktrees } = site;
  const places = repositories.map((each) => worktrees.locate(each, "any")).flatMap(({ clone, path }) => [clone, path]);
  const [result, { terminals }] = await Promise.all([
    host.exec(hostScript({ state: host.stateDir, secrets: host.secretDir }, SURVEY, ...places)),
    site.terminal.list(),
  ]);
  const output = outputOf(result, "Could not look for what runs have left");
  const traces = new Map<string, Traces>();
  const tracesOf = (part: string): Traces => {
    const name = ownerOf(part);
    const none = { name, worktrees: [], directories: [], tokens: [], terminal: false, secretFiles: [] };
    return traces.get(name) ?? (traces.set(name, none) && none);
  };

  const working = new Set(namesIn(answers(output, "work"), /([^/]+)$/));
  const withWorktree = new Set<string>();
  repositories.forEach((repository, index) => {
    const made = namesIn(answers(output, `made-${index}`), /\/crew-([^/]+)\/crew-state$/);
    const marked = namesIn(answers(output, `marked-${index}`), /^refs\/crew-runs\/([^/]+)\/[^/]+$/);
    for (const name of new Set([...made, ...marked])) {
      tracesOf(name).worktrees.push({
        repository,
        worktree: worktrees.locate(repository, name),
        known: working.has(name),
      });
      withWorktree.add(name);
    }
  });
  const stores = namesIn(answers(output, "store"), /([^/]+)\/(?:control\/git\/pointer|git\/logs)$/);
  for (const name of working) {
    const directory = { path: runPaths(host.stateDir, name).root, store: stores.includes(name) };
    if (!withWorktree.has(name)) tracesOf(name).directories.push(directory);
  }
  for (const name of terminals.keys()) if (NAME.test(name)) tracesOf(name).terminal = true;

  // The token's ending ties it to this state directory, so another crew's processes never match.
  const ownToken = new RegExp(`^(\\w[\\w.+-]*)${processToken(site, "")}(?:-job-\\d+)?$`);
  const sighted = new Set(answers(output, "token").filter((token) => ownToken.test(token)));
  for (const token of await processesAlive(host, sighted)) tracesOf(token.replace(ownToken, "$1")).tokens.push(token);

  // A selftest keeps its steps here too, for a moment, under a name that has no other trace.
  const old = new Set(answers(output, "old"));
  for (const path of answers(output, "secret")) {
    const [name] = namesIn([path], /([^/]+)\.(?:install|agent|job-\d+-\d+)(?:\.\d+\.tmp)?$/);
    if (name !== undefined && (traces.has(name) || old.has(path))) tracesOf(name).secretFiles.push(path);
  }
  const staged = [...old].filter((path) => /\/[\da-f]{8}-[\da-f-]{27}$/.test(path));
  return { traces, litter: [...new Set(answers(output, "litter")), ...staged] };
}
