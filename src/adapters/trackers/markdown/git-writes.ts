import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { execa } from "execa";

const GIT_TIMEOUT_MS = 10_000;

/**
 * Whether git wrote the file as it now is. A person who edits a status back can leave the very bytes that git has,
 * so this goes by the index, which holds the inode and times of each file that git checks out. Rejects when git
 * cannot say.
 */
export async function wasWrittenByGit(file: string): Promise<boolean> {
  const path = realpathSync(file);
  const [cwd, name] = [dirname(path), basename(path)];
  const options = {
    cwd,
    env: { LC_ALL: "C", GIT_LITERAL_PATHSPECS: "1" },
    timeout: GIT_TIMEOUT_MS,
    reject: false,
  } as const;
  async function git(...args: string[]): Promise<string> {
    const { failed, stdout, stderr, shortMessage } = await execa("git", args, options);
    if (failed && !/not a git repository|does not have any commits/.test(stderr))
      throw new Error(stderr || shortMessage);
    return stdout;
  }

  const [lock, reflog] = (await git("rev-parse", "--git-path", "index.lock", "--git-path", "logs/HEAD")).split("\n");
  if (!lock || !reflog) return false;
  // git writes the index after the files.
  if (existsSync(resolve(cwd, lock))) throw new Error(`${resolve(cwd, lock)} shows that git is at work`);
  const [entry, touched] = await Promise.all([
    git("ls-files", "--debug", "--", name),
    git("diff-files", "--name-only", "--", name),
  ]);
  if (entry === "" || touched !== "") return false;
  // git compares whole seconds, although most builds store the fraction too.
  const nanoseconds = BigInt(/^ +mtime: \d+:(\d+)$/m.exec(entry)?.[1] ?? 0);
  if (nanoseconds > 0n && nanoseconds !== statSync(path, { bigint: true }).mtimeNs % 1_000_000_000n) return false;

  // Committing an edit puts it in the index too.
  const headMovedAt = statSync(resolve(cwd, reflog), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (headMovedAt <= statSync(path).mtimeMs) return true;
  const lastStep = await git(
    "log",
    "-g",
    "-1",
    "--no-show-signature",
    "--format=%gs",
    "--name-only",
    "--relative",
    "-z",
  );
  const [step = "", ...changed] = lastStep.split(/\0\n?/);
  return !(step.startsWith("commit") && changed.includes(name));
}
