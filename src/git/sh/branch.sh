# Library. `make_branch <making or remaking>` makes the run's branch, or takes up the one that is there. It sets `tip`,
# `start` (where a new branch starts), `new_branch` (when it made one) and `fsync`.
: "${remote?}" "${branch?}" "${ref?}" "${commit?}" "${from?}" "${base_ref?}" "${common?}" "${worktree?}" "${marks?}"
. ./worktree.sh
. ./push-remote.sh

# A remote-tracking ref tells of an earlier push, so a new ticket asks nobody.
find_start() {
  start=$commit
  set -- "$common"/refs/remotes/*/"$branch"
  [ -n "$from" ] || [ -f "$1" ] || [ -d "$common/reftable" ] || grep -qsF "/$branch" "$common/packed-refs" || return 0
  tip_of "$ref" >/dev/null && return
  find_push_remote
  [ -n "$from" ] || tip_of "refs/remotes/$push_remote/$branch" >/dev/null || return 0
  there=$(at_clone ls-remote --exit-code -- "$push_source" "$ref")
  case $? in
    0) there=${there%%[!0-9a-f]*} ;;
    2) there= ;;
    *) return 1 ;;
  esac
  [ -z "$there" ] || fetch_objects "$push_source" "$ref" || return
  if [ -n "$there" ] && ! is_ancestor "$there" "$commit"; then start=$there
  elif [ -n "$from" ]; then start=$(in_clone rev-parse --verify "$from^{commit}"); fi
}
make_branch() {
  find_start || return
  tip=$start fsync=pack new_branch=''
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
  # shellcheck disable=SC3013 # Every sh has -ef.
  [ -z "$elsewhere" ] || [ "$elsewhere" -ef "$worktree" ] ||
    refuse "The branch $branch is checked out at $elsewhere" "Switch that checkout to another branch, or run git worktree prune if it is gone."
  has_store || printf 'update %s %s\n' "$marks/base" "$commit" "$marks/synced" "$tip" |
    in_clone update-ref --create-reflog --stdin || return
  [ "$tip" = "$(tip_of "$marks/made")" ] && [ "$1" = making ] && { [ -n "$new_branch" ] || ! has_store; } &&
    is_ancestor "$tip" "$commit" && return
  say "continued yes"
}
