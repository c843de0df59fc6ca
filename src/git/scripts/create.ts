import { quote } from "../../os/shell.ts";
import { sh } from "../script.ts";
import { TAKE_FUNCTIONS } from "../spares/take.ts";
import { COPY_FUNCTIONS } from "./copy.ts";
import { DELETE_FUNCTIONS } from "./delete.ts";
import { RUN_PRELUDE } from "./run-prelude.ts";
import { SYNC_FUNCTION } from "./sync.ts";

/** Marks where the submodule started, so that cleanup can tell the agent's commits, and drops credentials. */
const PREPARE_SUBMODULE = sh`
git update-ref refs/remotes/crew/start HEAD &&
git config include.path "$CREW_IDENTITY" &&
if [ -n "$CREW_PRIVATE" ] && url=$(git config remote.origin.url); then
  case $url in http*://*@*) git config remote.origin.url "\${url%%://*}://\${url#*@}" ;; esac
fi`;

/**
 * The linked worktree's record is written here, in the format of gitrepository-layout(5), not by `git worktree add`:
 * that one fails when it meets another's half-written record, picks the record's name itself and leaves no proof of
 * whose a half-made folder is. Git overlooks a record until it has `gitdir`, which therefore comes last.
 */
const FUNCTIONS = sh`
register() {
  say "$1" >>"$admin/crew-state" && say "gitdir: $admin" >"$worktree/.git" && say ../.. >"$admin/commondir" || return
  if [ -d "$common/reftable" ]; then
    mkdir -p "$admin/reftable" "$admin/refs" && say "ref: refs/heads/.invalid" >"$admin/HEAD" &&
      in_worktree symbolic-ref HEAD "$ref"
  else
    say "ref: $ref" >"$admin/HEAD"
  fi && cd -P "$worktree" && say "$PWD/.git" >"$admin/gitdir"
}
empty_folder() {
  for entry in "$worktree"/* "$worktree"/.[!.]* "$worktree"/..?*; do
    [ "$entry" = "$worktree/.git" ] || delete "$entry" || return
  done
}
# Sets where a new branch starts. A remote-tracking ref tells of an earlier push, so a new ticket asks nobody.
find_start() {
  start=$commit
  pushed=refs/remotes/$remote/$branch
  [ -n "$from" ] || [ -f "$common/$pushed" ] || [ -d "$common/reftable" ] ||
    grep -qsF " $pushed" "$common/packed-refs" || return 0
  tip_of "$ref" >/dev/null && return
  [ -n "$from" ] || tip_of "$pushed" >/dev/null || return 0
  there=$(git -C "$clone" ls-remote --exit-code -- "$remote" "$ref")
  case $? in
    0) there=\${there%%[!0-9a-f]*} ;;
    2) there= ;;
    *) return 1 ;;
  esac
  [ -z "$there" ] || git -C "$clone" fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune \
    --refmap= -- "$remote" "$ref" || return
  if [ -n "$there" ] && ! is_ancestor "$there" "$commit"; then start=$there
  elif [ -n "$from" ]; then start=$(in_clone rev-parse --verify "$from^{commit}"); fi
}
make_branch() {
  find_start || return
  tip=$start fsync=pack
  in_clone update-ref --create-reflog -m "crew: from $base_ref" --stdin 2>/dev/null <<END && new_branch=yes
update $marks/made $tip
update $marks/base $commit
update $marks/synced $tip
create $ref $tip
END
  if [ -n "$new_branch" ]; then
    [ "$tip" = "$commit" ] || say "continued yes"
    return 0
  fi
  tip=$(tip_of "$ref") || {
    # Once more, for git's own account of what stands in the way.
    tip=$start
    in_clone update-ref "$marks/made" "$tip" && new_branch=yes && in_clone update-ref "$ref" "$tip" '' || return
  }
  elsewhere=$(in_clone for-each-ref --format='%(worktreepath)' "$ref")
  [ -z "$elsewhere" ] || [ "$elsewhere" -ef "$worktree" ] ||
    refuse "The branch $branch is checked out at $elsewhere" "Switch that checkout to another branch, or run git worktree prune if it is gone."
  has_store || printf 'update %s %s\n' "$marks/base" "$commit" "$marks/synced" "$tip" |
    in_clone update-ref --create-reflog --stdin || return
  [ "$tip" = "$(tip_of "$marks/made")" ] && [ "$making" = making ] && { [ -n "$new_branch" ] || ! has_store; } &&
    is_ancestor "$tip" "$commit" || say "continued yes"
}
check_out() {
  [ -n "$spare" ] && switch_spare ||
    in_worktree -c checkout.workers="$workers" -c checkout.thresholdForParallelism=1000 read-tree --reset -u "$tip"
}
check_out_submodules() {
  # Active for this command only: initialising them would need the clone's config lock.
  git -c submodule.active=. submodule -q update --checkout --force --recursive --jobs 4 >&2 || return
  [ "$making" = remaking ] || CREW_IDENTITY=$store/identity CREW_PRIVATE=$private git -c submodule.active=. \
    submodule -q foreach --recursive ${quote(PREPARE_SUBMODULE)}
}
make_directories() {
  [ -n "$private" ] && ! has_store && new_store=yes
  if [ -n "$new_store" ]; then
    [ -e "$store/config" ] && rm -rf "$store" "$common/logs/$marks/base"
    set -- "$@" "$store/objects/info" "$store/objects/pack" "$store/info" "$store/refs/heads" "$store/refs/remotes/$remote"
  fi
  mkdir -p "$@" "$store" "$home" "$input" && say "$base_ref" >"$control/base"
}
undo() {
  wait
  cd /
  delete "$worktree"
  [ "$making" = making ] && rm -rf "$admin"
  if ! has_store || [ -n "$new_store" ]; then
    [ -n "$new_branch" ] && in_clone update-ref -d "$ref" "$start" 2>/dev/null
    for mark in base synced \${new_branch:+made}; do in_clone update-ref -d "$marks/$mark"; done
    rm -rf "$store"
  fi
  leave
}
leave() {
  unlock
  [ -e "$admin" ] || [ -e "$store/HEAD" ] && return
  rm -rf "$control"
  rmdir "$store" "$home" "$input" "\${control%/*}" "$root" 2>/dev/null
}
`;

/** Its arguments are the `copy` patterns. */
export const CREATE = sh`${RUN_PRELUDE}${SYNC_FUNCTION}${COPY_FUNCTIONS}${DELETE_FUNCTIONS}${TAKE_FUNCTIONS}${FUNCTIONS}
new_store= new_branch= spare=
lock
trap leave EXIT
need_clone
inspect
[ "$folder" = foreign ] &&
  refuse "$worktree already exists and is not a worktree that crew made" "Move it away, then start the ticket again."
refuse_if_moved
has_store || [ ! -e "$store/logs" ] ||
  refuse "The git store $store has been worked in, but is no longer whole" "Take what you need from it, then move it away."
[ -n "$private" ] || in_clone var GIT_COMMITTER_IDENT >/dev/null 2>&1 || say "anonymous yes"

if [ "$folder" = ours ] && [ "$state" = whole ]; then
  make_directories || exit
  if [ -n "$new_store" ]; then
    tip=$(in_clone rev-parse --verify "$ref") &&
      printf 'update %s %s\n' "$marks/base" "$commit" "$marks/synced" "$tip" | in_clone update-ref --create-reflog --stdin &&
      seed_store && finish_store || exit
  fi
  say "continued yes"
  say "untouched yes"
  exit
fi

# A folder that was deleted by hand leaves a store and submodules that may hold work.
case $state in whole | remaking) making=remaking ;; *) making=making ;; esac
if has_store; then sync_store || exit; fi
if [ -e "$admin" ]; then
  [ "$folder" = ours ] && { empty_folder || exit; }
  rm -rf "$admin/gitdir" "$admin/index" "$admin/index.lock"
  [ "$making" = making ] && rm -rf "$admin/modules"
fi
trap undo EXIT
make_directories "$admin" "$worktree" \${shelf:+"$shelf"} && make_branch || exit
if [ -n "$shelf" ]; then
  echo used >"$shelf/used"
  [ -n "$new_branch" ] && [ "$tip" = "$commit" ] && [ "$making" = making ] && ! has_store && take_spare "$@"
fi
register "$making" || exit
[ -z "$new_store" ] || seed_store &
seeding=$!
check_out || { [ -n "$spare" ] && drop_spare && check_out; } || exit
wait $seeding || exit
if [ -f .gitmodules ]; then check_out_submodules || exit; fi
copy_files "$@" || exit
if [ -n "$new_store" ]; then
  finish_store || exit
elif has_store; then
  confined 'cd "$worktree" && rm -f "$GIT_DIR/index.lock" && git checkout-index -a -f -u' || exit
fi
[ -n "$private" ] && [ -s "$common/objects/info/alternates" ] &&
  say "warning $clone borrows objects from another repository, which the sandbox cannot read. Add it to sandbox.readable."
say whole >>"$admin/crew-state" || exit
trap unlock EXIT
# No rebuilding can tell a lost "whole" from a folder half made, nor recover the ignore rules for the copies.
(trap - EXIT; sync "$admin/crew-state" \${private:+"$store/info/exclude"}) </dev/null >/dev/null 2>&1 &
[ -z "$spare" ] || finish_spare
`;
