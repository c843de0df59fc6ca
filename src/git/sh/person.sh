# Library: what a person has done with git in the worktree. In the usual case it starts no process.
: "${ref?}" "${common?}" "${admin?}" "${marks?}"
. ./worktree.sh

# Sets `head` to the ref that the worktree is on, or to nothing when it is detached.
read_head() {
  head="ref: $ref"
  [ ! -s "$admin/HEAD" ] || read -r head <"$admin/HEAD"
  [ "$head" != "ref: refs/heads/.invalid" ] || head="ref: $(in_worktree symbolic-ref -q HEAD)"
  case $head in 'ref: '*) head=${head#ref: } ;; *) head= ;; esac
}
# When the run's branch is gone, sets `renamed` to the ref that has taken its place: by a rename, or by being checked
# out here with all its commits.
is_renamed() {
  read_head
  [ ! -f "$common/$ref" ] && ! tip_of "$ref" >/dev/null || return
  renamed=$(in_clone log -g --no-show-signature --format='%gD %gs' --branches -- |
    awk -v ref="$ref" '$3 == "renamed" && $4 == ref { sub(/@[{].*/, "", $1); sub(/^refs\/heads\//, "", $1); print "refs/heads/" $1; exit }')
  # An earlier run of the ticket may have had a branch of this name.
  [ -n "$renamed" ] && { [ "$renamed" = "$head" ] || is_ancestor "$marks/synced" "$renamed"; } && return
  renamed=$head
  [ -n "$head" ] && [ "$head" != "$ref" ] && is_ancestor "$marks/synced" "$head" && ! is_ancestor "$marks/synced" "$marks/base"
}
# Sets `operation` to one that has stopped halfway, as git names its command.
is_underway() {
  for operation in rebase:rebase-merge am:rebase-apply/applying rebase:rebase-apply merge:MERGE_HEAD \
    cherry-pick:CHERRY_PICK_HEAD revert:REVERT_HEAD bisect:BISECT_LOG; do
    [ -e "$admin/${operation#*:}" ] && operation=${operation%:*} && return
  done
  return 1
}
