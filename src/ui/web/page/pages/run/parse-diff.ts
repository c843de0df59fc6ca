import { spellHidden } from "../../../../../os/hidden-characters.ts";

export interface DiffLine {
  kind: "added" | "removed" | "same" | "note";
  before?: number;
  after?: number;
  text: string;
}

export interface DiffFile {
  path: string;
  notes: string[];
  added: number;
  removed: number;
  lines: DiffLine[];
}

const NOTES: [RegExp, string][] = [
  [/^new file mode 100644$/, "new"],
  [/^new file mode 100755$/, "new, executable"],
  [/^new file mode 120000$/, "new link"],
  [/^new file mode 160000$/, "new submodule"],
  [/^index \S+ 120000$/, "link"],
  [/^index \S+ 160000$/, "submodule"],
  [/^deleted file mode.*/, "deleted"],
  [/^new mode (\d+)$/, "mode $1"],
  [/^(rename|copy) from (.*)/s, "$1 of $2"],
  [/^Binary files .*/s, "binary"],
];
const CR = spellHidden("\r");
const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\" };

/** Git quotes a name that is not plain ASCII, with its bytes in octal. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(/(?:\\[0-7]{3})+|\\(.)/g, (run, character: string | undefined) => {
    if (character !== undefined) return ESCAPES[character] ?? run;
    const bytes = run.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (octal) => Number.parseInt(octal, 8)));
  });
}

/** A file whose lines all end in CRLF says so once. Elsewhere a CR is spelt out, since it may be the change. */
function noteLineEnds(file: DiffFile): DiffFile {
  const code = file.lines.filter(({ kind }) => kind !== "note");
  // The last line may have no ending at all.
  const ended = code.filter(({ text }) => text.endsWith(CR));
  const unended = file.lines.filter(({ kind, text }) => kind === "note" && text.startsWith("\\")).length;
  if (ended.length === 0 || ended.length + unended < code.length) return file;
  for (const line of ended) line.text = line.text.slice(0, -CR.length);
  return { ...file, notes: [...file.notes, "CRLF"] };
}

function readHeader(file: DiffFile, line: string): void {
  const target = /^(?:rename|copy) to (.*)/s.exec(line)?.[1];
  if (target !== undefined) file.path = spellHidden(unquoted(target));
  for (const [pattern, note] of NOTES)
    if (pattern.test(line)) file.notes.push(spellHidden(line.replace(pattern, note)));
}

export function parseDiff(text: string): DiffFile[] {
  const files: DiffFile[] = [];
  let [before, after] = [0, 0];
  for (const line of text.split("\n")) {
    if (line.startsWith("diff --git ")) {
      // Both halves name the same file, unless a later line says that it was renamed.
      const names = line.slice("diff --git ".length);
      const path = spellHidden(unquoted(names.slice(Math.ceil(names.length / 2))).replace(/^b\//, ""));
      files.push({ path, notes: [], added: 0, removed: 0, lines: [] });
      continue;
    }
    const file = files.at(-1);
    if (file === undefined || line === "") continue;
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const content = spellHidden(line.slice(1));
    if (hunk || line.startsWith("\\")) file.lines.push({ kind: "note", text: spellHidden(line) });
    else if (file.lines.length === 0) readHeader(file, line);
    else if (line.startsWith("+")) {
      file.lines.push({ kind: "added", after: after++, text: content });
      file.added++;
    } else if (line.startsWith("-")) {
      file.lines.push({ kind: "removed", before: before++, text: content });
      file.removed++;
    } else file.lines.push({ kind: "same", before: before++, after: after++, text: content });
  }
  return files.map(noteLineEnds);
}
