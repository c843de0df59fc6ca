import parse from "parse-diff";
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

function lineOf(change: parse.Change): DiffLine {
  if (change.content.startsWith("\\")) return { kind: "note", text: spellHidden(change.content) };
  const text = spellHidden(change.content.slice(1));
  if (change.type === "normal") return { kind: "same", before: change.ln1, after: change.ln2, text };
  return change.type === "add"
    ? { kind: "added", after: change.ln, text }
    : { kind: "removed", before: change.ln, text };
}

function hunkLines(hunk: string): DiffLine[] {
  // parse-diff drops lines past a hunk's counts, and a mask that spans lines makes those counts wrong.
  const endless = hunk.replace(/^(@@ -\d+)\S*( \+\d+)\S*/, `$1,${hunk.length}$2,${hunk.length}`);
  const changes = parse(endless)[0]?.chunks[0]?.changes.filter(({ content }) => content !== "") ?? [];
  return [{ kind: "note", text: spellHidden(hunk.split("\n", 1).join()) }, ...changes.map(lineOf)];
}

/** parse-diff reads only the hunks: it garbles quoted names, and says nothing of renames or binary files. */
function parseFile(text: string): DiffFile {
  const [head = "", ...hunks] = text.split(/\n(?=@@ -\d)/);
  const [names = "", ...header] = head.split("\n");
  // Both halves name the same file, unless a later line says that it was renamed.
  const target = /\n(?:rename|copy) to ([^\n]*)/.exec(head)?.[1];
  const path = target ? unquoted(target) : unquoted(names.slice(Math.ceil(names.length / 2))).replace(/^b\//, "");
  const notes = header.flatMap((line) =>
    NOTES.filter(([pattern]) => pattern.test(line)).map(([pattern, note]) => spellHidden(line.replace(pattern, note))),
  );
  const lines = hunks.flatMap(hunkLines);
  const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
  return noteLineEnds({ path: spellHidden(path), notes, added: count("added"), removed: count("removed"), lines });
}

export function parseDiff(text: string): DiffFile[] {
  return `\n${text}`.split("\ndiff --git ").slice(1).map(parseFile);
}
