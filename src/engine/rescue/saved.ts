import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Host } from "../../model/host.ts";
import { listIfPresent } from "../../os/files.ts";
import { RESCUE_REFS } from "../../worktree/layout.ts";
import { listRescues } from "../../worktree/rescues.ts";
import { hostScript, outputOf } from "../../worktree/script.ts";
import type { Crew } from "../crew.ts";

export interface SavedRef {
  repository: string;
  ref: string;
  what: string;
  /** Of the commit that the work is on, in RFC 3339. */
  time: string;
}

/** The ignored files that one cleanup kept. */
export interface KeptFiles {
  directory: string;
  /** Within `directory`, as they were within the worktree. */
  files: string[];
  /** What the same cleanup saved, where its record says. */
  refs: string[];
  time: string;
}

/** All that cleanups have saved of one ticket's runs, newest first. */
export interface SavedWork {
  ticket: string;
  run: string;
  title?: string;
  repository?: string;
  refs: SavedRef[];
  kept: KeptFiles[];
}

const newestFirst = (one: { time: string }, other: { time: string }): number => other.time.localeCompare(one.time);

export function cloneOf(crew: Crew, repository: string): string {
  return join(crew.config.workspace.projectDir, repository);
}

async function refsIn(crew: Crew, host: Host, repository: string): Promise<(SavedRef & { run: string })[]> {
  const clone = cloneOf(crew, repository);
  if (!existsSync(join(clone, ".git"))) return [];
  const dating = hostScript(
    { clone },
    `in_clone for-each-ref --format='%(refname) %(committerdate:unix)' ${RESCUE_REFS}`,
  );
  const [rescues, dates] = await Promise.all([listRescues(host, clone), host.exec(dating)]);
  const lines = outputOf(dates, `Could not list what was saved in ${clone}`).split("\n");
  const seconds = Object.fromEntries(lines.map((line) => line.split(" ")));
  return rescues
    .filter(({ run, ref }) => crew.runs.get(run)?.divergedRef !== ref)
    .map(({ run, ref, what }) => {
      const time = new Date(Number(seconds[ref] ?? 0) * 1000).toJSON() ?? "";
      return { run, repository, ref, what, time };
    });
}

function keptFilesOf(crew: Crew, name: string): KeptFiles[] {
  return listIfPresent(join(crew.stateDir, "history", name)).flatMap((created) => {
    const createdAt = Number(created);
    const directory = join(crew.runs.keepDir({ name, createdAt }), "files");
    if (!existsSync(directory)) return [];
    const files = readdirSync(directory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(directory, join(entry.parentPath, entry.name)));
    const run = crew.runs.finished(name).find((each) => each.createdAt === createdAt);
    const refs = run?.removal?.saved.map(({ ref }) => ref) ?? [];
    return { directory, files: files.sort(), refs, time: new Date(run?.since ?? createdAt).toISOString() };
  });
}

/** From the clones and the state directory on this machine. */
export async function savedWork(crew: Crew, host: Host): Promise<SavedWork[]> {
  const { knownRepositories } = crew.config.workspace;
  const found = (await Promise.all(knownRepositories.map((each) => refsIn(crew, host, each)))).flat();
  const names = new Set([...found.map(({ run }) => run), ...listIfPresent(join(crew.stateDir, "history"))]);
  const all = [...names].flatMap((name) => {
    const refs = found.filter(({ run }) => run === name).map(({ run: _, ...ref }) => ref);
    const kept = name.startsWith(".") ? [] : keptFilesOf(crew, name);
    const [newest] = [...refs, ...kept].sort(newestFirst);
    if (newest === undefined) return [];
    const run = crew.runs.finished(name).at(-1) ?? crew.runs.get(name);
    const about = { ticket: run?.ticket.identifier ?? name.toUpperCase(), run: name, title: run?.ticket.title };
    const repository = run?.repository ?? refs[0]?.repository;
    return {
      time: newest.time,
      work: { ...about, repository, refs: refs.sort(newestFirst), kept: kept.sort(newestFirst) },
    };
  });
  return all.sort(newestFirst).map(({ work }) => work);
}

/** By the ticket's last identifier, or the one that it had when it started. */
export function isAbout({ ticket, run }: SavedWork, identifier: string): boolean {
  return [ticket.toLowerCase(), run].includes(identifier.toLowerCase());
}
