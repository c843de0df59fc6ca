import { type KeptDirectory, MAX_NAMED_FILES, type Removal } from "../domain/worktree.ts";

const MAX_NAME_LENGTH = 80;

/** The board's page uses this file too, so it imports nothing of Node's. */
const harmless = (name: string): string => name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "?");

export function size(bytes: number): string {
  if (bytes < 1e6) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** An agent chose these names, so they are made harmless and short. */
export function nameSome(files: readonly string[], total = files.length): string {
  const names = files
    .slice(0, MAX_NAMED_FILES)
    .map(harmless)
    .map((name) => (name.length > MAX_NAME_LENGTH ? `…${name.slice(-MAX_NAME_LENGTH)}` : name));
  return `${names.join(", ")}${total > names.length ? ` and ${total - names.length} more` : ""}`;
}

export function describeBulky({ fileCount, bytes, expiresAt }: NonNullable<KeptDirectory["bulky"]>): string {
  const until = expiresAt === undefined ? "" : ` until ${new Date(expiresAt).toISOString().slice(0, 10)}`;
  return `${fileCount} bulky (${size(bytes)}) kept${until}`;
}

/** A short line for each directory of kept files, however many they are. */
export function describeKept({ keptFiles, kept = [] }: Removal): string[] {
  const isIn = (directory: string, path: string): boolean => path.startsWith(`${directory}/`);
  const lines = kept.map(({ directory, list, fileCount, bytes, bulky }) => {
    const names = keptFiles.filter((path) => isIn(directory, path)).map((path) => path.slice(directory.length + 1));
    const count = `${fileCount} ignored file${fileCount === 1 ? "" : "s"} (${size(bytes)})`;
    const listed = fileCount > names.length ? `, listed in ${list}` : "";
    return `${count} in ${directory}: ${nameSome(names, fileCount)}${listed}${bulky ? `; ${describeBulky(bulky)}` : ""}`;
  });
  // Older records name every file, and no directory.
  const others = keptFiles.filter((path) => !kept.some(({ directory }) => isIn(directory, path)));
  const more = others.length - MAX_NAMED_FILES;
  const rest = more > 0 ? [`and ${more} more, which \`crew rescue list --json\` names`] : [];
  return [...lines, ...others.slice(0, MAX_NAMED_FILES).map(harmless), ...rest];
}
