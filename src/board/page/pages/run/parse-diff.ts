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
  [/^deleted file mode.*/, "deleted"],
  [/^new mode (\d+)$/, "mode $1"],
  [/^(rename|copy) from (.*)/s, "$1 of $2"],
  [/^Binary files .*/s, "binary"],
];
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

/** What a browser would hide or act on is spelt out, so that code reads as it runs. */
function visible(text: string): string {
  const spelt = (character: string): string =>
    `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`;
  return text.replace(/\r$/, "").replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spelt);
}

function readHeader(file: DiffFile, line: string): void {
  const target = /^(?:rename|copy) to (.*)/s.exec(line)?.[1];
  if (target !== undefined) file.path = visible(unquoted(target));
  for (const [pattern, note] of NOTES) if (pattern.test(line)) file.notes.push(visible(line.replace(pattern, note)));
}

export function parseDiff(text: string): DiffFile[] {
  const files: DiffFile[] = [];
  let [before, after] = [0, 0];
  for (const line of text.split("\n")) {
    if (line.startsWith("diff --git ")) {
      // Both halves name the same file, unless a later line says that it was renamed.
      const names = line.slice("diff --git ".length);
      const path = visible(unquoted(names.slice(Math.ceil(names.length / 2))).replace(/^b\//, ""));
      files.push({ path, notes: [], added: 0, removed: 0, lines: [] });
      continue;
    }
    const file = files.at(-1);
    if (file === undefined || line === "") continue;
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const content = visible(line.slice(1));
    if (hunk || line.startsWith("\\")) file.lines.push({ kind: "note", text: visible(line) });
    else if (file.lines.length === 0) readHeader(file, line);
    else if (line.startsWith("+")) {
      file.lines.push({ kind: "added", after: after++, text: content });
      file.added++;
    } else if (line.startsWith("-")) {
      file.lines.push({ kind: "removed", before: before++, text: content });
      file.removed++;
    } else file.lines.push({ kind: "same", before: before++, after: after++, text: content });
  }
  return files;
}
