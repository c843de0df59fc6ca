import type { Change } from "../domain/checkout.ts";
import type { History } from "./history.ts";

const RECENT_COMMITS = 50;
const MAX_OWN_COMMITS = 200;
const COMMITLINT_FILE = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;

export interface CommitHabits {
  commitlint: boolean;
  /** The subjects that people have lately written on the base. */
  recent: string[];
  /** Those of the branch's own commits, oldest first. */
  own: string[];
}

export async function readCommitHabits(history: History, { from, commit }: Change): Promise<CommitHabits> {
  const log = (count: number, ...args: string[]): Promise<string[]> =>
    history.git(["log", "--no-merges", "--no-show-signature", `--max-count=${count}`, ...args, "--"]);
  const [files, authored, own] = await Promise.all([
    history.git(["ls-tree", "--name-only", from]),
    log(RECENT_COMMITS, "--format=%an%x09%s", from),
    log(MAX_OWN_COMMITS, "--format=%s", "--reverse", `${from}..${commit}`),
  ]);
  const manifest = files.includes("package.json") ? await history.git(["cat-file", "-p", `${from}:package.json`]) : [];
  return {
    commitlint:
      files.some((name) => COMMITLINT_FILE.test(name)) ||
      /"(commitlint|@commitlint\/[\w-]+)"\s*:/.test(manifest.join("")),
    // A bot that updates dependencies has its own habit.
    recent: authored.filter((line) => !/^[^\t]*\[bot\]\t/.test(line)).map((line) => line.slice(line.indexOf("\t") + 1)),
    own,
  };
}
