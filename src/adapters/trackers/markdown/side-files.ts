import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listIfPresent, readIfPresent, replaceFile } from "../../../os/files.ts";

/** False if the file exists. It appears whole, which opening with `wx` does not promise. */
export function createExclusively(path: string, content: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  writeFileSync(draft, content);
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

/** What crew says about tickets, kept in `.crew/` so that their own files stay the user's. */
export class SideFiles {
  readonly #root: string;

  constructor(directory: string) {
    this.#root = join(directory, ".crew");
  }

  read(name: string): string | undefined {
    return readIfPresent(join(this.#root, name));
  }

  writtenAt(name: string): number | undefined {
    return statSync(join(this.#root, name), { throwIfNoEntry: false })?.mtimeMs;
  }

  /** The ids of the tickets that have any. */
  ticketIds(): Set<string> {
    return new Set(listIfPresent(this.#root));
  }

  names(ticketId: string): string[] {
    return listIfPresent(join(this.#root, ticketId));
  }

  /** The highest attempt that has a comment, or 0. */
  lastAttempt(ticketId: string): number {
    return Math.max(0, ...this.names(ticketId).map((name) => Number(/^run-(\d+)\.md$/.exec(name)?.[1] ?? 0)));
  }

  create(name: string, content: string): boolean {
    return createExclusively(this.#prepared(name), content);
  }

  write(name: string, content: string): void {
    if (this.read(name) !== content) replaceFile(this.#prepared(name), content, { mode: 0o644 });
  }

  remove(name: string): void {
    rmSync(join(this.#root, name), { force: true });
  }

  #prepared(name: string): string {
    const ignore = join(this.#root, ".gitignore");
    if (!existsSync(ignore)) createExclusively(ignore, "*\n");
    return join(this.#root, name);
  }
}
