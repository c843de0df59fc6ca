import { quote } from "../../os/shell.ts";
import { sh } from "../script.ts";
import { RUN_PRELUDE } from "./run-prelude.ts";

/** In the sandbox. The agent's tip is its branch, unless it has gone on to commit somewhere else. */
const FIND_TIP = sh`
[ -z "$2" ] || git update-ref "$1" "$2"
for rebase in rebase-merge rebase-apply; do
  [ -f "$GIT_DIR/$rebase/orig-head" ] && read -r tip <"$GIT_DIR/$rebase/orig-head" && echo "$tip rebasing" && exit
done
read -r head <"$GIT_DIR/HEAD" || exit
own=$(git rev-parse -q --verify "$ref")
[ "$head" = "ref: $ref" ] || tip=$(git rev-list -1 --ignore-missing HEAD --not $own --remotes --)
echo "\${tip:-\${own:-$(git rev-parse -q --verify HEAD || echo none)}}"`;

/** In the sandbox. The files are already the person's, so only the index and refs follow. */
const DELIVER = sh`
# Git must see the files when it writes an index, or it forgets edits made in the same second as the last write.
cd "$worktree" 2>/dev/null
export GIT_WORK_TREE="$PWD"
if [ "$(git rev-parse -q --verify HEAD)" = "$1" ]; then
  git read-tree -m -i "$1" "$2" 2>/dev/null || git read-tree "$2" || { sleep 1; git read-tree "$2"; } || exit
  git update-ref -m "crew: a person's commits" HEAD "$2" "$1" || exit
fi
[ "$(git symbolic-ref -q HEAD)" = "$ref" ] && [ "$(git rev-parse -q --verify HEAD)" != "$2" ] && exit 1
git update-ref "$ref" "$2"`;

/**
 * Prints `<to> <from>` for each stretch in which the branch was moved from outside the sandbox, newest first. Its
 * reflog tells: crew's own updates begin "crew", and so do the agent's where the git directory is shared, that is,
 * without `$1`. There, plumbing and `git branch` leave no mark, and are taken for the agent's.
 */
export const OUTSIDE_MOVES = sh`
outside_moves() {
  in_clone log -g --no-show-signature --format='%H %gs' "$ref" -- 2>/dev/null | awk -v private="$1" '
    { outside = $2 !~ /^crew/ && (private || (NF > 1 && $2 != "branch:")) }
    outside && !to { to = $1 }
    !outside && to { print to, $1; to = "" }
    END { if (to) print to }'
}`;

/** Compares the person's tip and the agent's with the last that both had. Needs the lock. Sets `person`. */
export const SYNC_FUNCTION = sh`${OUTSIDE_MOVES}
keep_outside_commits() {
  outside_moves "$(has_store && echo yes)" | while read -r moved_to _; do
    [ -n "$(in_clone rev-list -1 --cherry-pick --right-only "$ref...$moved_to" --not $base_known --)" ] || continue
    in_clone update-ref "\${diverged%/*}/commits-$(printf %.12s "$moved_to")" "$moved_to" || exit
    say "work commits $moved_to"
  done
}
sync_store() { exchange_tips && keep_outside_commits; }
settle() {
  { [ -z "$2" ] || say "$2"; say "update $marks/synced $1"; } |
    in_clone update-ref --create-reflog -m "crew: the agent's commits" --stdin || return
  [ -z "$noted$kept" ] || printf 'delete %s\n' "$marks/diverged" "$diverged" | in_clone update-ref --stdin
}
take_agent_tip() {
  if [ "$(git --git-dir="$admin" symbolic-ref -q HEAD 2>/dev/null)" = "$ref" ]; then
    in_worktree read-tree -m -i "$person" "$agent" 2>/dev/null || in_worktree read-tree "$agent" || return
  fi
  settle "$agent" "update $ref $agent $person" && person=$agent
}
give_person_tip() {
  [ -n "$rebasing" ] || { confined ${quote(DELIVER)} "$agent" "$person" && settle "$person"; }
}
exchange_tips() {
  person= synced= noted= kept= base_ref= base_known= base_now=
  [ -f "$control/base" ] && read -r base_ref <"$control/base"
  tips=$(in_clone for-each-ref --format='%(objectname) %(refname)' "$ref" "$marks" "$diverged" $base_ref) || return
  while read -r id name; do
    case $name in
      "$ref") person=$id ;;
      "$marks/synced") synced=$id ;;
      "$marks/diverged") noted=$id ;;
      "$marks/base") base_known=$id ;;
      "$diverged") kept=$id ;;
      "$base_ref") base_now=$id ;;
    esac
  done <<END
$tips
END
  has_store || return 0
  [ "$base_now" = "$base_known" ] && base_now=
  found=$(confined ${quote(FIND_TIP)} "$base_ref" "$base_now") || return
  [ -z "$base_now" ] || in_clone update-ref --create-reflog "$marks/base" "$base_now"
  agent=\${found% rebasing} rebasing=
  [ "$agent" = "$found" ] || rebasing=yes
  [ "$agent" = none ] && return
  is_id "$agent" || { say "the git store $store is damaged" >&2; return 1; }
  [ "$agent" = "$synced" ] || [ "$agent" = "$person" ] || [ "$agent" = "$noted" ] || import_objects "$agent" || return

  if [ -z "$person" ]; then settle "$agent" "create $ref $agent" && person=$agent
  elif [ "$agent" = "$person" ]; then [ "$agent" = "$synced" ] && [ -z "$noted$kept" ] || settle "$agent"
  elif [ "$agent" = "$synced" ]; then give_person_tip
  elif [ "$person" = "$synced" ] && [ ! -d "$admin/rebase-merge" ]; then take_agent_tip
  elif is_ancestor "$agent" "$person"; then give_person_tip
  elif is_ancestor "$person" "$agent" && ! is_ancestor "$person" "\${synced:-$agent}"; then take_agent_tip
  # Deleting the ref is how a person says that their own tip stands.
  elif [ "$noted" = "$agent" ] && [ -z "$kept" ]; then give_person_tip
  else
    printf "update %s $agent\n" "$diverged" "$marks/diverged" | in_clone update-ref --stdin && say "diverged $diverged"
  fi
}
`;

export const SYNC = sh`${RUN_PRELUDE}${SYNC_FUNCTION}
need_clone
has_store && lock
sync_store || exit
[ -n "$person" ] || refuse "The branch $branch is gone from $clone" "Start the ticket again to make it anew."
say "commit $person"
`;
