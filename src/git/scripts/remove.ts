import { RESCUE_REFS } from "../layout.ts";
import { sh } from "../script.ts";
import { DELETE_FUNCTIONS } from "./delete.ts";
import { RUN_PRELUDE } from "./run-prelude.ts";

/** Asks the remote itself: a remote-tracking ref outlives a branch that was deleted unmerged. */
export const REMOTE_TIPS = sh`
heads=$(git -C "$clone" ls-remote --heads -- "$remote") || exit
say "$heads" | while read -r id name; do
  [ "$name" = "refs/heads/$branch" ] && git -C "$clone" fetch -q --no-tags --no-write-fetch-head \
    --no-recurse-submodules --refmap= -- "$remote" "$name"
  say "$id"
done
`;

/**
 * Arguments are `<kind>-<id>`; stdin is the remote's tips; `base` is empty when the remote did not answer.
 * A squash or rebase merge is a commit of the base whose tree is exactly what the whole change gives on top of what
 * came before. So one commit more, even one that only reverts or changes white space, does not pass.
 */
export const SAVE = sh`${RUN_PRELUDE}
remote_tips=$(sed -n 's/^./^&/p')
lock
is_pushed() {
  lacking=$(printf '%s\n' "$1" $remote_tips | in_clone rev-list -1 --ignore-missing --stdin) && [ -z "$lacking" ]
}
is_merged() (
  [ -n "$base" ] && fork=$(in_clone merge-base "$base" "$1") || exit
  export GIT_INDEX_FILE="$control/index"
  rm -f "$GIT_INDEX_FILE.lock"
  file=$(in_clone diff-tree -r -z --name-only "$fork" "$1" | tr '\0' '\n' | head -n 1)
  [ -n "$file" ] && in_clone diff-tree -p --binary --full-index "$fork" "$1" >"$control/change" || exit
  last=$(in_clone diff-tree -r -z --name-only "$1^" "$1" | tr '\0' '\n' | head -n 1)
  count=$(in_clone rev-list --count --no-merges "$fork..$1")
  for merge in $(in_clone --literal-pathspecs rev-list --reverse "$fork..$base" -- "$file" "\${last:-$file}" | head -n 100); do
    for before in $(printf '%s\n' 1 "$count" | uniq); do
      in_clone read-tree "$merge~$before" && in_clone apply --cached --3way --whitespace=nowarn "$control/change" &&
        [ "$(in_clone write-tree)" = "$(tip_of "$merge^{tree}")" ] && exit
    done
  done >/dev/null 2>&1
  exit 1
)
is_within_another() {
  id=$1
  shift
  for other; do
    case $other in "commits-$id") ;; commits-*) is_ancestor "$id" "\${other#*-}" && return ;; esac
  done
  return 1
}
for work; do
  kind=\${work%-*} id=\${work#*-}
  in_clone rev-list --quiet --objects "$id" --not --all -- || exit
  if [ "$kind" = commits ]; then
    is_within_another "$id" "$@" || is_pushed "$id" || is_merged "$id" && continue
  fi
  rescue=${RESCUE_REFS}/$run/$kind-$(printf %.12s "$id")
  [ "$(tip_of "$rescue")" = "$id" ] || in_clone update-ref "$rescue" "$id" '' || exit
  say "saved $rescue"
done
`;

/** Each step leaves a state from which both `create` and another removal can go on. */
export const DISCARD = sh`${RUN_PRELUDE}${DELETE_FUNCTIONS}
bin=\${worktree%/*}/.crew-trash state_bin=\${root%/*/*}/.crew-trash
discard() { [ ! -e "$1" ] || mv "$1" "$2-$run-$$-$3" || exit; }
if [ -d "$common" ]; then
  lock
  [ "$(tip_of "$ref")" = "$tip" ] || refuse "The branch $branch moved during the cleanup" "Clean up again."
  inspect
  [ "$folder" = ours ] || { [ "$folder" = none ] && [ -e "$admin" ]; } && discard "$worktree" "$bin" files
  discard "$admin" "$bin" record
  discard "$store" "$state_bin" store
  rm -f "$pointer"
  if [ -n "$tip" ] && tip_of "$marks/made" >/dev/null &&
    [ -z "$(in_clone for-each-ref --format='%(worktreepath)' "$ref")" ]; then
    in_clone update-ref -d "$ref" "$tip" || exit
    in_clone config --remove-section "branch.$branch" 2>/dev/null
  fi
  in_clone for-each-ref --format='delete %(refname)' "$marks" "$diverged" | in_clone update-ref --stdin || exit
fi
discard "$root" "$state_bin" run
# Those that have lain there for a while are deletions that were cut short.
set -- "$bin-$run-$$"-* "$state_bin-$run-$$"-*
for old in "$bin"-* "$state_bin"-*; do
  [ -e "$old" ] && [ -n "$(find "$old" -prune -cmin +10)" ] && set -- "$@" "$old"
done 2>/dev/null
delete_later "$@"
`;
