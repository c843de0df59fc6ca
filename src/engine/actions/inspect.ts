import { explain, isTransient } from "../../domain/errors.ts";
import { baseOf, type Run, worktreeOf } from "../../domain/run.ts";
import type { Site } from "../../domain/site.ts";
import { execOrThrow } from "../../os/exec.ts";
import { shellCommand } from "../../os/shell.ts";
import { askPerson, withChecking } from "../../plan/rounds/changes.ts";
import { confine } from "../launch/confine.ts";
import { findObjections } from "../outgoing/objections.ts";
import type { RunHandle } from "../run-handle.ts";
import { sync } from "./sync.ts";

const MAX_LINES = 50;

// Gates run on the files, so those must be exactly the commit that would be delivered.
const STATUS = `[ "$(git rev-parse HEAD)" = "$1" ] || echo "HEAD is not the tip of $2: bring the work there and check it out"
shift 2
exec git --no-optional-locks status --porcelain --untracked-files=normal -- . "$@"`;

// The agent's index, config and refs can all hide an edit, so the files that the commit holds are also compared by
// the host's git, which reads none of those. $2 is set when the agent cannot write the host's index either.
const EDITED = `index=$(mktemp -d) || exit
trap 'rm -rf "$index"' EXIT
[ -z "$2" ] || cp -p "$(git rev-parse --git-path index)" "$index/index" || exit
export GIT_INDEX_FILE="$index/index" GIT_NO_REPLACE_OBJECTS=1
git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false "$@"; }
git -c submodule.recurse=false read-tree --reset "$1" &&
  git -c diff.autoRefreshIndex=true diff --name-status --no-renames --ignore-submodules "$1" --`;

function editedFiles({ host, sandbox }: Site, run: Run): Promise<string> {
  const script = shellCommand(EDITED, run.head ?? "", sandbox.canMount ? "yes" : "");
  return execOrThrow(
    host,
    { ...script, cwd: worktreeOf(run).path },
    "the worktree could not be compared with its commit",
  );
}

async function uncommittedWork(handle: RunHandle): Promise<string[]> {
  const { run } = handle;
  const site = await handle.site();
  // The files that `copy` brought, such as .env, are the last thing to ask an agent to commit.
  const copied = baseOf(run).settings.copy.map((pattern) => `:(exclude,glob)${pattern}`);
  const script = shellCommand(STATUS, run.head ?? "", worktreeOf(run).branch, ...copied);
  // In the sandbox, because what git runs in a worktree is up to whoever wrote it.
  const { command, files } = confine(site, run, script, { network: undefined });
  await site.host.write(files);
  const status = await execOrThrow(site.host, command, "the worktree's status could not be read");
  return (status || (await editedFiles(site, run)))
    .split("\n")
    .filter(Boolean)
    .slice(0, MAX_LINES)
    .map(handle.crew.redact);
}

export async function inspect(handle: RunHandle): Promise<void> {
  try {
    await sync(handle);
    const objections = await findObjections(handle);
    const uncommitted = await uncommittedWork(handle);
    handle.update(withChecking(handle.run, { inspection: { commit: handle.run.head ?? "", uncommitted, objections } }));
  } catch (error) {
    if (isTransient(error)) throw error;
    handle.update(askPerson(handle.run, explain(error).replace(/\.$/, "")));
  }
}
