import { type Clone, gitRecords } from "./git-stream.ts";

/** Git takes a pass over the files for each text. Any beyond these count as new. */
const MAX_TEXTS = 500;

/** Those of the texts that the commits' files hold, and which are therefore no secret. */
export async function alreadyPublished(
  clone: Clone,
  commits: readonly string[],
  texts: Iterable<string>,
): Promise<Set<string>> {
  // To git a line is a pattern, and a NUL ends one.
  const sought = [...new Set(texts)].filter((text) => !/[\n\r\0]/.test(text)).slice(0, MAX_TEXTS);
  const known = new Set<string>();
  // With no commit, git would search the checkout.
  if (sought.length === 0 || commits.length === 0) return known;
  const plain = ["--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "--no-textconv"];
  const args = ["grep", "-F", "-a", "-o", "-h", ...plain, "-f", "-", ...new Set(commits), "--"];
  // On stdin, so that no process list shows them.
  const input = sought.map((text) => `${text}\n`).join("");
  for await (const match of gitRecords(clone, args, { input, allowed: 1 })) {
    if (!known.has(match)) for (const text of sought) if (match.includes(text)) known.add(text);
  }
  return known;
}
