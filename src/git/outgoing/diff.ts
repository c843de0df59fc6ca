import { type Clone, streamGit } from "./git-stream.ts";

const SAMPLE_BYTES = 16_000;
const NEXT_FILE = "\ndiff --git ";
/** Plumbing, with each option that keeps a setting or an attribute from hiding or rewording a change. */
const DIFF = [
  ...["-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-p", "-M", "--text", "--no-color", "--no-ext-diff"],
  ...["--no-textconv", "--ignore-submodules=none", "--submodule=short"],
];

/** Git takes one NUL to mean binary, which would let a NUL in a comment hide a whole source file. */
function isBinary(bytes: string): boolean {
  if (!bytes.includes("\0")) return false;
  const text = Buffer.from(bytes, "latin1")
    .toString()
    .replace(/^(@@|\\) .*|\0/gm, "");
  const odd = text.match(/(?![\t\n\r])[\p{Cc}\ufffd]/gu)?.length ?? 0;
  return odd > text.length / 20 || text.length < bytes.length / 20;
}

/** For the start of one file's diff: what stands for all of it if the file is binary. */
function binarySummary(start: string): string | undefined {
  const names = /^--- (.*?)\t?\n\+\+\+ (.*?)\t?\n/m.exec(start);
  if (names === null || !isBinary(start.slice(names.index + names[0].length, SAMPLE_BYTES))) return undefined;
  return `${start.slice(0, names.index)}Binary files ${names[1]} and ${names[2]} differ\n`;
}

/** The diff in pieces, one character to a byte, without the contents of binary files. */
async function* pieces(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let pending = "";
  let file: "unseen" | "text" | "binary" = "unseen";
  function take(length: number): string {
    const piece = pending.slice(0, length);
    pending = pending.slice(length);
    if (file !== "unseen") return file === "text" ? piece : "";
    const summary = binarySummary(piece);
    file = summary === undefined ? "text" : "binary";
    return summary ?? piece;
  }
  for await (const chunk of chunks) {
    pending += chunk.toString("latin1");
    for (let end = pending.indexOf(NEXT_FILE); end >= 0; end = pending.indexOf(NEXT_FILE)) {
      yield take(end + 1);
      file = "unseen";
    }
    if (pending.length > SAMPLE_BYTES + NEXT_FILE.length) yield take(pending.length - NEXT_FILE.length);
  }
  yield take(pending.length);
}

/** Every change between two commits. Past `limit` bytes it is cut, at the end of a line. */
export async function readDiff(
  clone: Clone,
  from: string,
  commit: string,
  limit: number,
): Promise<{ text: string; cut: boolean }> {
  let bytes = "";
  for await (const piece of pieces(streamGit(clone, [...DIFF, from, commit, "--"]))) {
    bytes += piece;
    if (bytes.length > limit) break;
  }
  const cut = bytes.length > limit;
  return {
    text: Buffer.from(cut ? bytes.slice(0, bytes.lastIndexOf("\n", limit - 1) + 1) : bytes, "latin1").toString(),
    cut,
  };
}
