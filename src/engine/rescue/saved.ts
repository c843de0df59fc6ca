import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../domain/host.ts";
import { displayed, walk } from "../../git/kept-paths.ts";
import { RESCUE_REFS } from "../../git/layout.ts";
import { listRescues } from "../../git/rescues.ts";
import { cloneLine, outputOf } from "../../git/script.ts";
import { listIfPresent } from "../../os/files.ts";
import { type Crew, cloneOf } from "../crew.ts";
import { type BulkyLeftovers, bulkyLeftovers } from "./expiry.ts";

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
  /** Those of the files that expire, and when, in RFC 3339. The others stay. */
  bulky?: { fileCount: number; bytes: number };
  expiresAt?: string;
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

async function refsIn(crew: Crew, host: Host, repository: string): Promise<(SavedRef & { run: string })[]> {
  const clone = cloneOf(crew, repository);
  if (!existsSync(join(clone, ".git"))) return [];
  const dating = cloneLine(clone, `in_clone for-each-ref --format='%(refname) %(committerdate:unix)' ${RESCUE_REFS}`);
  const [rescues, dates] = await Promise.all([listRescues(host, clone), host.exec(dating)]);
  const lines = outputOf(dates, `Could not list what was saved in ${clone}`).split("\n");
  const seconds = Object.fromEntries(lines.map((line) => line.split(" ")));
  return rescues
    .filter(({ run, ref }) => crew.runs.get(run)?.checkouts[0].divergedRef !== ref)
    .map(({ run, ref, what }) => {
      const time = new Date(Number(seconds[ref] ?? 0) * 1000).toJSON() ?? "";
      return { run, repository, ref, what, time };
    });
}

function keptFilesOf(crew: Crew, name: string, expiring: readonly BulkyLeftovers[]): KeptFiles[] {
  return listIfPresent(join(crew.stateDir, "history", name)).flatMap((created) => {
    const createdAt = Number(created);
    const keepDir = crew.runs.keepDir({ name, createdAt });
    // The latest cleanup's come first, so that they are the ones restored where names are the same.
    const numbered = listIfPresent(keepDir).filter((each) => /^files(-\d+)?$/.test(each));
    numbered.sort((one, other) => other.localeCompare(one, "en", { numeric: true }));
    return numbered.flatMap((each) => {
      const directory = join(keepDir, each);
      const files = [...walk(directory)].flatMap(({ path, stats }) => (stats.isDirectory() ? [] : displayed(path)));
      if (files.length === 0) return [];
      const run = crew.runs.finished(name).find((one) => one.createdAt === createdAt);
      const refs = run?.checkouts[0].removal?.saved.map(({ ref }) => ref) ?? [];
      const note = expiring.find((one) => one.directory === directory);
      const expiry = note && {
        bulky: { fileCount: note.fileCount, bytes: note.bytes },
        expiresAt: new Date(note.expiresAt).toISOString(),
      };
      return {
        directory,
        files: files.sort(),
        refs,
        time: new Date(run?.state.since ?? createdAt).toISOString(),
        ...expiry,
      };
    });
  });
}

/** From the clones and the state directory on this machine. */
export async function savedWork(crew: Crew, host: Host): Promise<SavedWork[]> {
  const { knownRepositories } = crew.config.workspace;
  const found = (await Promise.all(knownRepositories.map((each) => refsIn(crew, host, each)))).flat();
  const names = new Set([...found.map(({ run }) => run), ...listIfPresent(join(crew.stateDir, "history"))]);
  const expiring = bulkyLeftovers(crew);
  const all = [...names].flatMap((name) => {
    const refs = found.filter(({ run }) => run === name).map(({ run: _, ...ref }) => ref);
    const kept = name.startsWith(".") ? [] : keptFilesOf(crew, name, expiring);
    const [newest] = [...refs, ...kept].sort(newestFirst);
    if (newest === undefined) return [];
    const run = crew.runs.finished(name).at(-1) ?? crew.runs.get(name);
    const about = { ticket: run?.ticket.identifier ?? name.toUpperCase(), run: name, title: run?.ticket.title };
    const repository = run?.checkouts[0].repository ?? refs[0]?.repository;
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
