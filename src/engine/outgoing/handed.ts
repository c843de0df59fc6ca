import { appendFileSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { CopiedFile } from "../../git/outgoing/copies.ts";
import { listIfPresent, readIfPresent } from "../../os/files.ts";
import { type Finder, type Fingerprint, finderOf, fingerprintsOf } from "../../os/secret-search.ts";
import type { Secret } from "../../os/secret-values.ts";
import type { RunStore } from "../../store/runs.ts";

/** A reopened ticket continues its branch, so what an ended run was given still matters for a while. */
const KEEP_MS = 7 * 24 * 60 * 60_000;

type Entry = Fingerprint | CopiedFile | { released: string };

/**
 * What crew has given each run's sandboxes. It is kept on this machine, as digests, because the process that searches
 * or reports may have another environment than the one that launched.
 */
export interface Handed {
  add(run: string, secrets: readonly Secret[], files?: readonly CopiedFile[]): void;
  /** These are in the repository for all to read, so masking them would only mangle text. */
  release(run: string, secrets: readonly Secret[]): void;
  /** With the secrets of this process's own environment. */
  of(run: string): { find: Finder; files: CopiedFile[] };
  /** Finds the secrets of every active run. */
  find: Finder;
}

function linesOf(path: string): string[] {
  return (readIfPresent(path) ?? "").split("\n").filter(Boolean);
}

function entriesOf(path: string): Entry[] {
  return linesOf(path).flatMap((line) => {
    try {
      return [JSON.parse(line) as Entry];
    } catch {
      // A write that was cut short also stopped the launch that it came before.
      return [];
    }
  });
}

export function openHanded(stateDir: string, runs: RunStore, ownSecrets: () => readonly Secret[]): Handed {
  const directory = join(stateDir, "handed");
  const pathOf = (run: string): string => join(directory, run);
  const stats = (run: string): { size: number; mtimeMs: number } =>
    statSync(pathOf(run), { throwIfNoEntry: false }) ?? { size: 0, mtimeMs: 0 };
  let all: { version: string; find: Finder } | undefined;
  let isFresh = false;
  let own: Fingerprint[] | undefined;

  function finderFor(entries: Entry[]): Finder {
    const released = new Set(entries.flatMap((entry) => ("released" in entry ? entry.released : [])));
    own ??= fingerprintsOf(ownSecrets());
    const prints = [...entries.filter((entry) => "what" in entry), ...own];
    return finderOf(prints.filter(({ digest }) => !released.has(digest)));
  }

  function forgetEnded(): void {
    for (const run of listIfPresent(directory)) {
      if (Date.now() - stats(run).mtimeMs > KEEP_MS && runs.get(run) === undefined)
        rmSync(pathOf(run), { force: true });
    }
  }

  /** Looks at the disk once for all the texts of one report. */
  function current(): Finder {
    if (all !== undefined && isFresh) return all.find;
    const noted = new Set(listIfPresent(directory));
    const names = noted.size === 0 ? [] : runs.names().filter((name) => noted.has(name));
    const version = names.map((run) => `${run} ${stats(run).size}`).join();
    if (all?.version !== version) all = { version, find: finderFor(names.map(pathOf).flatMap(entriesOf)) };
    isFresh = true;
    queueMicrotask(() => {
      isFresh = false;
    });
    return all.find;
  }

  function append(run: string, entries: Entry[]): void {
    const known = new Set(linesOf(pathOf(run)));
    const added = [...new Set(entries.map((entry) => JSON.stringify(entry)))].filter((line) => !known.has(line));
    if (added.length === 0) return;
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    appendFileSync(pathOf(run), `\n${added.join("\n")}\n`, { mode: 0o600, flush: true });
    isFresh = false;
    if (known.size === 0) forgetEnded();
  }

  return {
    add(run, secrets, files = []): void {
      // A development password is often the project's own name, which every link to the repository holds.
      const repository = runs.list().runs.find(({ name }) => name === run)?.checkouts[0].repository ?? "";
      append(run, [...fingerprintsOf(secrets.filter(({ value }) => !repository.includes(value))), ...files]);
    },
    release: (run, secrets) =>
      append(
        run,
        fingerprintsOf(secrets).map(({ digest }) => ({ released: digest })),
      ),
    of(run): ReturnType<Handed["of"]> {
      const entries = entriesOf(pathOf(run));
      return { find: finderFor(entries), files: entries.filter((entry) => "path" in entry) };
    },
    find: (text) => current()(text),
  };
}
