import type { GitConfig } from "../domain/config.ts";
import { CrewError } from "../domain/errors.ts";
import type { Host } from "../domain/host.ts";
import type { Base } from "../domain/worktree.ts";
import { describeFailure } from "../os/exec.ts";
import { quote } from "../os/shell.ts";
import { answers, hostScript, outputOf, sh } from "./script.ts";
import { MEND_CLONE_FUNCTIONS } from "./scripts/mend.ts";
import { DETECTED_BY_CONTENT, DETECTED_BY_NAME, detectSettings } from "./settings/detect.ts";

export const REPOSITORY_FILE = ".crew.yaml";
export const MISNAMED_FILE = ".crew.yml";
const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;

/** Picks the wanted ref's id and target out of a packet trace or `ls-remote`, and passes git's messages on. */
const READ_ADVERTISEMENT = sh`
/packet: / { if (!sub(/^.*packet: +[a-z-]+< /, "")) next; traced = 1 }
$1 == "ref:" && $3 == wanted { name = $2 }
$1 ~ /^[0-9a-f]+$/ && ($2 == wanted || index($2, wanted "\\0") == 1) {
  id = $1
  if (match($0, /symref(-target|=HEAD):[^ ]+/)) { name = substr($0, RSTART, RLENGTH); sub(/^[^:]*:/, "", name) }
}
$0 == "crew: failed" { failed = 1; next }
!traced { print > "/dev/stderr" }
{ traced = 0 }
END { if (failed) exit 1; if (wanted != "HEAD") name = wanted; if (id && name) print id, name }`;

/**
 * The fetch updates no ref, so it cannot collide with another. Git does not say which branch a remote's HEAD names,
 * but its packet trace does, which saves a second connection. Transports without packets get the second one.
 */
const FETCH = sh`${MEND_CLONE_FUNCTIONS}
need_clone
cd "$clone" || exit
# A clone that git cannot read must not pass for a folder of some repository above it.
export GIT_DIR="$clone/.git"
fsync=pack
advertised() { { "$@" 2>&1 || say "crew: failed"; } | awk -v wanted="$wanted" ${quote(READ_ADVERTISEMENT)}; }
fetch() { git fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune --refmap= -- "$remote" "$wanted"; }
traced_fetch() { (export GIT_TRACE_PACKET=2; advertised fetch); }
found=$(traced_fetch) || { mend_every_run && found=$(traced_fetch); } || {
  need_remote
  git ls-remote --exit-code -- "$remote" "$wanted" >/dev/null 2>&1
  [ $? = 2 ] || exit 1
}
[ -n "$found" ] || { found=$(advertised git ls-remote --symref -- "$remote" "$wanted") && { [ -z "$found" ] || fetch; }; } || exit
[ -n "$found" ] || refuse "The remote $remote of $clone has no $described" "Push that branch, or set git.defaultBranch to one that exists."
commit=\${found%% *} branch=\${found#* refs/heads/}
say "base $commit $branch"
git update-ref -m "crew: fetch" "refs/remotes/$remote/$branch" "$commit" 2>/dev/null &
files=$(git ls-tree "$commit" -- "$@") || exit
while read -r mode type id name; do
  [ "$type" = blob ] || continue
  say "file $name"
  case " $contents " in *" $name "*) blobs="$blobs $id $name" ;; esac
done <<END
$files
END
[ -z "$blobs" ] || printf '%s %s\n' $blobs | git cat-file --batch="$boundary%(rest)" | head -c ${String(MAX_OUTPUT_BYTES)}
wait
`;

interface FetchedTip {
  commit: string;
  branch: string;
  /** The top-level files that say how to work in the repository. Those known by name alone are empty. */
  files: Map<string, string>;
}

export async function fetchTip(host: Host, git: GitConfig, clone: string): Promise<FetchedTip> {
  const { remote, defaultBranch, fetchTimeoutSeconds } = git;
  const contents = [REPOSITORY_FILE, ...DETECTED_BY_CONTENT];
  const boundary = `crew-${Math.random().toString(36).slice(2)}:`;
  const variables = {
    clone,
    remote,
    wanted: defaultBranch === undefined ? "HEAD" : `refs/heads/${defaultBranch}`,
    described: defaultBranch === undefined ? "default branch" : `branch ${defaultBranch}`,
    contents: contents.join(" "),
    blobs: "",
    boundary,
  };
  const command = hostScript(variables, FETCH, MISNAMED_FILE, ...contents, ...DETECTED_BY_NAME);
  const result = await host.exec(command, { timeoutMs: fetchTimeoutSeconds * 1000 });
  const failure = `Could not fetch ${remote} in ${clone}`;
  if (result.exitCode !== 0 && answers(result.stdout, "refused").length === 0) {
    throw new CrewError(`${failure}: ${describeFailure(result)}`, {
      kind: "unavailable",
      remedy: result.timedOut
        ? `Check the network, or raise git.fetchTimeoutSeconds (now ${fetchTimeoutSeconds}).`
        : `Check that "git fetch ${remote}" works there without asking for anything.`,
    });
  }
  const [report = "", ...blobs] = outputOf(result, failure).split(boundary);
  const [commit = "", branch = ""] = answers(report, "base")[0]?.split(" ") ?? [];
  const files = new Map(answers(report, "file").map((name) => [name, ""]));
  for (const blob of blobs) {
    const nameEnd = blob.indexOf("\n");
    files.set(blob.slice(0, nameEnd), blob.slice(nameEnd + 1, -1));
  }
  return { commit, branch, files };
}

export async function fetchBase(host: Host, git: GitConfig, clone: string): Promise<Base> {
  const { commit, branch, files } = await fetchTip(host, git, clone);
  const base = { remote: git.remote, branch, commit, settings: detectSettings(files) };
  const where = `on ${git.remote}/${branch} of ${clone}`;
  const text = files.get(REPOSITORY_FILE);
  if (text === undefined) {
    if (!files.has(MISNAMED_FILE)) return base;
    throw new CrewError(`crew does not read ${MISNAMED_FILE} ${where}`, {
      kind: "input",
      remedy: `Rename it to ${REPOSITORY_FILE} and push.`,
    });
  }
  const { parseRepositoryFile } = await import("./settings/repository-file.ts");
  const {
    install = base.settings.install,
    copy = [],
    gates = base.settings.gates,
  } = await parseRepositoryFile(text, `${REPOSITORY_FILE} ${where}`);
  return { ...base, settings: { install: install || undefined, copy, gates } };
}
