import { existsSync, readFileSync, rmSync } from "node:fs";
import { chmod, lstat, rmdir, unlink } from "node:fs/promises";
import { join, relative } from "node:path";
import * as z from "zod";
import { explain } from "../../domain/errors.ts";
import { ancestorsOf, bulkyListOf, onDisk, splitPaths } from "../../git/kept-paths.ts";
import { listIfPresent, readIfPresent, replaceFile, unlessMissing } from "../../os/files.ts";
import { tryLock } from "../../os/lock.ts";
import { type Crew, record } from "../crew.ts";

const DAY_MS = 86_400_000;
const NOTICE_MS = 7 * DAY_MS;

const noteSchema = z.object({
  ticket: z.string(),
  run: z.string(),
  title: z.string().optional(),
  /** Of the bulky files alone. The small ones in the same directory stay. */
  bytes: z.number(),
  fileCount: z.number(),
  directory: z.string(),
  keptAt: z.number(),
  expiresAt: z.number(),
});

/** The bulky files that one cleanup moved aside. Times are in milliseconds. */
export type BulkyLeftovers = z.infer<typeof noteSchema>;

type Place = Pick<Crew, "stateDir" | "config">;

/** One small note for each cleanup that kept something bulky. Files that no note names never expire. */
const notesOf = ({ stateDir }: Place): string => join(stateDir, "expiring");

function notePath(crew: Place, directory: string): string {
  return join(notesOf(crew), `${encodeURIComponent(relative(crew.stateDir, directory))}.json`);
}

function lifetime({ config }: Place): number {
  return Math.round(Math.min(config.rescue.keepBulkyDays, 36_500) * DAY_MS);
}

/** Gives the time at which the files expire. */
export function scheduleExpiry(crew: Place, about: Omit<BulkyLeftovers, "keptAt" | "expiresAt">): number {
  const keptAt = Date.now();
  const note = { ...about, directory: relative(crew.stateDir, about.directory), keptAt };
  const expiresAt = keptAt + lifetime(crew);
  replaceFile(notePath(crew, about.directory), JSON.stringify({ ...note, expiresAt }), { durable: true });
  return expiresAt;
}

function readNote(path: string): BulkyLeftovers[] {
  try {
    return [noteSchema.parse(JSON.parse(readIfPresent(path) ?? ""))];
  } catch {
    // A note that cannot be read shows no date, so its files stay.
    return [];
  }
}

/** Soonest first. Raising `rescue.keepBulkyDays` puts a date off; lowering it never brings forward one that was shown. */
export function bulkyLeftovers(crew: Place): BulkyLeftovers[] {
  return listIfPresent(notesOf(crew))
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readNote(join(notesOf(crew), name)))
    .map((note) => ({
      ...note,
      directory: join(crew.stateDir, note.directory),
      expiresAt: Math.max(note.expiresAt, note.keptAt + lifetime(crew)),
    }))
    .sort((one, other) => one.expiresAt - other.expiresAt);
}

/** Those that expire within seven days. */
export function expiringLeftovers(crew: Place, now: number): BulkyLeftovers[] {
  return bulkyLeftovers(crew).filter(
    ({ expiresAt, directory }) => expiresAt - now <= NOTICE_MS && existsSync(directory),
  );
}

/** Only the listed files go, and not one that a person has edited since or that a link now leads to. */
async function deleteBulky({ directory, keptAt }: BulkyLeftovers): Promise<void> {
  const files = splitPaths(unlessMissing(() => readFileSync(bulkyListOf(directory))) ?? Buffer.alloc(0));
  const statsOf = (path: string): ReturnType<typeof lstat> => lstat(onDisk(directory, path));
  const real = new Set([""]);
  const isReachable = (path: string): boolean => [...ancestorsOf(path)].every((parent) => real.has(parent));
  for (const folder of [...new Set(files.flatMap((path) => [...ancestorsOf(path)]))].sort()) {
    const stats = isReachable(folder) ? await statsOf(folder).catch(() => undefined) : undefined;
    if (!stats?.isDirectory()) continue;
    if ((Number(stats.mode) & 0o700) !== 0o700) await chmod(onDisk(directory, folder), Number(stats.mode) | 0o700);
    real.add(folder);
  }
  for (const path of files.filter(isReachable)) {
    const stats = await statsOf(path).catch(() => undefined);
    if (stats && !stats.isDirectory() && stats.mtimeMs <= keptAt + 1) await unlink(onDisk(directory, path));
  }
  // A folder that still holds something refuses to go.
  for (const folder of [...real].reverse()) await rmdir(onDisk(directory, folder)).catch(() => {});
}

/** Deletes the bulky files whose date has come, and gives those that it deleted. A failure is journalled. */
export async function expireLeftovers(crew: Crew): Promise<BulkyLeftovers[]> {
  const due = (): BulkyLeftovers[] => bulkyLeftovers(crew).filter(({ expiresAt }) => expiresAt <= Date.now());
  const release = due().length > 0 ? await tryLock(join(notesOf(crew), "lock")) : undefined;
  if (release === undefined) return [];
  const expired: BulkyLeftovers[] = [];
  try {
    for (const each of due()) {
      const { ticket, run, directory, fileCount, bytes } = each;
      const about = { actor: "crew", ticket, run, payload: { directory, fileCount, bytes } } as const;
      try {
        await deleteBulky(each);
        rmSync(notePath(crew, directory));
        rmSync(bulkyListOf(directory), { force: true });
        const summary = `deleted the bulky files in ${directory} (${fileCount} in all), whose time was up`;
        record(crew, { ...about, type: "worktree.removed", severity: "info", summary });
        expired.push(each);
      } catch (error) {
        const summary = `could not delete the expired files in ${directory}: ${explain(error)}`;
        record(crew, { ...about, type: "run.warning", severity: "warning", summary });
      }
    }
  } finally {
    release();
  }
  return expired;
}
