import { explain } from "../../domain/errors.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { Removal, Worktree } from "../../domain/worktree.ts";
import { layoutOf } from "../../git/layout.ts";
import { bytesHeld, deleteAll } from "../../os/disk.ts";
import { endProcesses } from "../../os/processes.ts";
import { tearDown } from "../actions/cleanup.ts";
import type { Crew } from "../crew.ts";
import { RunHandle } from "../run-handle.ts";
import type { Traces } from "./survey.ts";

/** One thing that no run owns, and what became of it. */
export interface Leftover {
  kind:
    | "worktree"
    | "working files"
    | "processes"
    | "terminal"
    | "secret files"
    | "spare"
    | "shared install"
    | "litter"
    | "expired files"
    | "host";
  host: string;
  /** A path, or else the name of the run or the host. */
  what: string;
  bytes: number;
  /** Set when it is still there. */
  leftBecause?: string;
  /** It was left because something went wrong, not by choice. */
  failed?: boolean;
  removal?: Removal;
}

interface ClearOptions {
  dryRun: boolean;
  /** Also takes worktrees that this state directory has no trace of. */
  all: boolean;
  keepDir: string;
}

export function failure(leftover: Leftover, error: unknown): Leftover {
  return { ...leftover, leftBecause: explain(error), failed: true };
}

/** A worktree's files are saved through its private git store, which is lost with the state directory. */
async function replaceLostStore(
  { host, sandbox, worktrees }: Site,
  repository: string,
  worktree: Worktree,
): Promise<void> {
  const { admin, pointer } = layoutOf(host.stateDir, worktree);
  const [state, store] = await Promise.all([host.read(`${admin}/crew-state`), host.read(pointer)]);
  if (!sandbox.canMount || store !== undefined || !state?.content.toString().endsWith("whole\n")) return;
  await worktrees.create(worktree, await worktrees.fetchBase(repository));
}

/** Takes what is left of a run that has no readable record. The caller holds the run's lock. */
export async function clearTraces(crew: Crew, site: Site, traces: Traces, options: ClearOptions): Promise<Leftover[]> {
  const { name } = traces;
  const { host } = site;
  const { dryRun, keepDir } = options;
  const handle = new RunHandle(crew, name, { id: name, identifier: name.toUpperCase() });
  const item = (kind: Leftover["kind"], what: string, bytes = 0): Leftover => ({ kind, host: host.name, what, bytes });
  const found = [
    ...(traces.tokens.length > 0 ? [item("processes", name)] : []),
    ...(traces.terminal ? [item("terminal", name)] : []),
    ...(traces.secretFiles.length > 0 ? [item("secret files", name)] : []),
  ];
  if (!dryRun) {
    try {
      // The steps go first, so that a script that is only now starting finds nothing to run.
      await deleteAll(host, traces.secretFiles);
      await Promise.all(traces.tokens.map((token) => endProcesses(host, token)));
      await tearDown(handle, site, undefined, keepDir);
    } catch (error) {
      return [failure(item("processes", name), error)];
    }
  }

  for (const { repository, worktree, known } of traces.worktrees) {
    if (!known && !options.all) {
      const leftBecause = "it may belong to a crew with another state directory. If not, `crew reap --all` takes it.";
      found.push({ ...item("worktree", worktree.path), leftBecause });
      continue;
    }
    const bytes = await bytesHeld(host, [worktree.path, runPaths(host.stateDir, worktree.run).root]);
    const leftover = item("worktree", worktree.path, bytes);
    try {
      if (!dryRun) await replaceLostStore(site, repository, worktree);
      const removal = dryRun ? undefined : await tearDown(handle, site, worktree, keepDir);
      found.push({ ...(removal?.leftBecause ? failure(leftover, removal.leftBecause) : leftover), removal });
    } catch (error) {
      found.push(failure(leftover, error));
    }
  }

  for (const { path, store } of traces.directories) {
    const leftover = item("working files", path, await bytesHeld(host, [path]));
    if (store) {
      const leftBecause =
        "it may hold commits for a repository that is gone or not in workspace.knownRepositories. Put that back, or delete this folder.";
      found.push({ ...leftover, leftBecause });
    } else found.push(await deleted(site, leftover, [path], dryRun));
  }
  return found;
}

export function deleted({ host }: Site, leftover: Leftover, paths: string[], dryRun: boolean): Promise<Leftover> {
  return deleteAll(host, dryRun ? [] : paths).then(
    () => leftover,
    (error: unknown) => failure(leftover, error),
  );
}
