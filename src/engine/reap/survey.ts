import { basename } from "node:path";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { Worktree } from "../../domain/worktree.ts";
import { listTraces } from "../../git/traces.ts";
import { processToken } from "../../jobs/workspace.ts";
import { processesAlive } from "../../os/processes.ts";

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

const NAME = /^\w[\w.-]*(\+(base|gates|tester))?(\+[\da-f]{12})?$/;

/** The run that a job's checkout, or the one that an install is made in, belongs to. */
const ownerOf = (name: string): string => name.replace(/\+.*$/, "");

function namesIn(lines: string[], pattern: RegExp): string[] {
  return [...new Set(lines.flatMap((line) => pattern.exec(line)?.[1] ?? []))].filter((name) => NAME.test(name));
}

/** `pullRequest.branch` may have named it otherwise. Each line is a branch, and the worktree that it is checked out in. */
function withOwnBranch(usual: Worktree, lines: readonly string[]): Worktree {
  const branches = lines.map((line) => ({ name: line.split(" ")[0] ?? "", line }));
  if (branches.some(({ name }) => name === usual.branch)) return usual;
  const own = branches.find(({ name, line }) => name.includes(usual.run) && line.endsWith(`/${basename(usual.path)}`));
  return { ...usual, branch: own?.name ?? usual.branch };
}

/** Changes nothing. */
export async function survey(site: Site, repositories: readonly string[]): Promise<Survey> {
  const { host, worktrees } = site;
  const places = repositories.map((each) => worktrees.locate(each, "any"));
  const [found, { terminals }] = await Promise.all([listTraces(host, places), site.terminal.list()]);
  const traces = new Map<string, Traces>();
  const tracesOf = (part: string): Traces => {
    const name = ownerOf(part);
    const none = { name, worktrees: [], directories: [], tokens: [], terminal: false, secretFiles: [] };
    return traces.get(name) ?? (traces.set(name, none) && none);
  };

  const working = new Set(namesIn(found("work"), /([^/]+)$/));
  const withWorktree = new Set<string>();
  repositories.forEach((repository, index) => {
    const made = namesIn(found(`made-${index}`), /\/crew-([^/]+)\/crew-state$/);
    const marked = namesIn(found(`marked-${index}`), /^refs\/crew-runs\/([^/]+)\/[^/]+$/);
    for (const name of new Set([...made, ...marked])) {
      const worktree = withOwnBranch(worktrees.locate(repository, name), found(`branch-${index}`));
      tracesOf(name).worktrees.push({ repository, worktree, known: working.has(name) });
      withWorktree.add(name);
    }
  });
  const stores = namesIn(found("store"), /([^/]+)\/(?:control\/git\/pointer|git\/logs)$/);
  for (const name of working) {
    const directory = { path: runPaths(host.stateDir, name).root, store: stores.includes(name) };
    if (!withWorktree.has(name)) tracesOf(name).directories.push(directory);
  }
  for (const name of terminals.keys()) if (NAME.test(name)) tracesOf(name).terminal = true;

  // The token's ending ties it to this state directory, so another crew's processes never match.
  const ownToken = new RegExp(`^(\\w[\\w.+-]*)${processToken(site, "")}(?:-job-\\d+)?$`);
  const sighted = new Set(found("token").filter((token) => ownToken.test(token)));
  for (const token of await processesAlive(host, sighted)) tracesOf(token.replace(ownToken, "$1")).tokens.push(token);

  // A selftest keeps its steps here too, for a moment, under a name that has no other trace.
  const old = new Set(found("old"));
  for (const path of found("secret")) {
    const [name] = namesIn([path], /([^/]+)\.(?:install|agent|job-\d+-\d+)(?:\.\d+\.tmp)?$/);
    if (name !== undefined && (traces.has(name) || old.has(path))) tracesOf(name).secretFiles.push(path);
  }
  const staged = [...old].filter((path) => /\/[\da-f]{8}-[\da-f-]{27}$/.test(path));
  return { traces, litter: [...new Set(found("litter")), ...staged] };
}
