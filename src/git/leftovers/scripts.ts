import { quote } from "../../os/shell.ts";
import { sh } from "../script.ts";
import { RUN_PRELUDE } from "../scripts/run-prelude.ts";
import { LISTING_FUNCTIONS } from "./listing.ts";

/** In the sandbox, after the survey: its index has all that was saved in git. A submodule's own files are pushed. */
const LIST_SAVED = sh`
list_saved() {
  git ls-files -z | xargs -0 /bin/sh -c '[ $# = 0 ] || for file; do printf "%s%s\\0" "$0" "$file"; done' "$1"
  git -c core.quotePath=false ls-files -s | sed -n 's/^160000[^	]*	//p' | while IFS= read -r place; do
    [ ! -f "$place/.git" ] || (
      unset GIT_DIR GIT_INDEX_FILE
      printf '%s\0' "$1$place/.git"
      cd "./$place" && list_saved "$1$place/"
    )
  done
}
cd "$worktree" && GIT_INDEX_FILE=$GIT_DIR/crew-index && export GIT_INDEX_FILE && list_saved ''`;

/** Answers three blocks of gzip in base64, with `-` between: what git holds, what is there, what installs made. */
export const LIST_LEFTOVERS = sh`${RUN_PRELUDE}${LISTING_FUNCTIONS}
cd "$worktree" || exit
confined ${quote(LIST_SAVED)} | gzip -1 | base64
say -
list_tree now | gzip -1 | base64
say -
[ ! -f "$control/installs" ] || base64 <"$control/installs"
`;

const COMPARE_EACH = sh`
clone=$1 worktree=$2
shift 2
count=$#
for entry; do
  file=\${entry#* }
  # A clone that only links to the worktree's file has no copy of it.
  [ -f "$clone/$file" ] && [ -r "$clone/$file" ] && [ -r "$worktree/$file" ] && [ ! "$clone/$file" -ef "$worktree/$file" ] &&
    numbers="$numbers \${entry%% *}" && set -- "$@" "$clone/$file" "$worktree/$file"
done
shift "$count"
[ $# = 0 ] || git hash-object --no-filters -- "$@" | for number in $numbers; do
  read -r theirs && read -r own && [ "$theirs" = "$own" ] && echo "same $number"
done
exit 0`;

/** Stdin is `<number> <path>`, each ending in NUL. Answers `same <number>` where the clone has the same content. */
export const COMPARE_WITH_CLONE = sh`
numbers= xargs -0 -n 200 /bin/sh -c ${quote(COMPARE_EACH)} sh "$clone" "$worktree"`;

/**
 * Runs on this machine. Inputs: `pack`, a command that writes a tar archive; `on_runner`, set if that must run
 * through GIT_SSH_COMMAND, which passes on no exit code; `draft`, the directory to make. The copy ends up on disk.
 */
export const COPY_OUT = sh`
mkdir "$draft" || exit
if [ -n "$on_runner" ]; then eval "$GIT_SSH_COMMAND" runner '"$pack"'; else /bin/sh -c "$pack"; fi </dev/null |
  { tar -xpof - -C "$draft" && cat >/dev/null; } || exit
if [ "$(uname)" = Linux ]; then sync -f "$draft"; else sync; fi
`;
