import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { badInput, CrewError } from "../../../domain/errors.ts";
import { unlessThrown } from "../../../os/files.ts";
import { decodeText } from "../../../os/text.ts";
import { digest } from "../common/digest.ts";
import { type Fields, readFields, statusNamed } from "./fields.ts";
import { writtenStatus } from "./front-matter.ts";

export interface TicketFile {
  id: string;
  identifier: string;
  path: string;
  stats: Stats | undefined;
  /** Differs after any change to the file. */
  version: string;
}

export interface ReadFile extends TicketFile {
  fields: Fields;
  problem?: string;
}

export const EXTENSION = /\.(md|markdown)$/i;
const FILE_BYTE_LIMIT = 4 * 1024 * 1024;

/** Fit to name a branch and a folder. */
export function identifierOf(name: string): string {
  const stem = name.replace(EXTENSION, "").normalize("NFKD").replace(/\p{M}/gu, "");
  const safe = (stem.match(/\w+(?:[.-]\w+)*/g) ?? []).join("-").replace(/\.lock$/i, "-lock");
  // Names in other scripts would otherwise all come out alike.
  return safe === "" || /(?![a-z])\p{L}/iu.test(stem) ? `${safe || "ticket"}-${digest(stem).slice(0, 6)}` : safe;
}

/** The folder's tickets, or the one with `onlyId`, without opening any. */
export function scan(directory: string, onlyId?: string): TicketFile[] {
  let names: string[];
  try {
    names = readdirSync(directory);
  } catch (cause) {
    throw badInput(
      `Cannot read the tickets in ${directory} (${(cause as NodeJS.ErrnoException).code})`,
      "Create the folder, or correct tickets.directory.",
      cause,
    );
  }
  return names
    .filter((name) => EXTENSION.test(name) && !name.startsWith("."))
    .sort()
    .flatMap((name) => {
      const identifier = identifierOf(name);
      const id = identifier.toLowerCase();
      if (onlyId !== undefined && id !== onlyId) return [];
      const path = join(directory, name);
      // When this fails, reading the file will fail too, and say why.
      const stats = unlessThrown(() => statSync(path));
      if (stats && !stats.isFile()) return [];
      const version = [name, stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join(" ");
      return { id, identifier, path, stats, version };
    });
}

/** Enough of a broken file to show it as held if it was meant for an agent. */
function salvage(text: string | undefined): Fields {
  const statusName = writtenStatus(text ?? "") || "unreadable";
  return {
    title: undefined,
    description: "",
    status: statusNamed(statusName) ?? "todo",
    statusName,
    labels: text === undefined ? ["agent-any"] : [...new Set(text.toLowerCase().match(/\bagent-[\w-]+/g))],
    priority: 0,
    createdAt: undefined,
    blockers: [],
    parents: text?.match(/(?<=^parent: *)[^\s#"'[]+/im)?.slice(0, 1) ?? [],
  };
}

export function readTicketFile(file: TicketFile): ReadFile {
  let text: string | undefined;
  try {
    if ((file.stats?.size ?? 0) > FILE_BYTE_LIMIT) throw new CrewError("it is over 4 MiB");
    const content = readFileSync(file.path);
    if (!isUtf8(content) || content.includes(0)) throw new CrewError("it is not saved as UTF-8");
    text = decodeText(content);
    // git and editors leave a file empty for a moment while they write it.
    if (text === "") throw new CrewError("it is empty");
    return { ...file, fields: readFields(text) };
  } catch (error) {
    const problem = `Cannot use ${file.path}: ${(error as Error).message}. Correct the file.`;
    return { ...file, fields: salvage(text), problem };
  }
}
