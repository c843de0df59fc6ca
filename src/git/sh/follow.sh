# Answers `path <folder>` if the worktree was moved, and `branch <name>` if its branch was renamed, with `shared yes`
# when that name is not the run's to push to. Answers `operation <command>` or `head <branch or nothing>` while a
# person has the worktree. Without a store, that may as well be the agent, which is told when its turn ends.
: "${worktree?}" "${ref?}" "${admin?}" "${marks?}"
. ./mend.sh
. ./person.sh

inspect
[ "$state" = whole ] || exit 0
if [ "$folder" != ours ]; then
  was_moved || exit 0
  say "path $moved"
fi
if is_renamed; then
  lock
  rename=$(cat ./confined/rename.sh)
  ! has_store || confined "$rename" "$renamed" || exit
  # The branch is the person's now, so cleanup leaves it.
  in_clone update-ref -d "$marks/made" || exit
  say "branch ${renamed#refs/heads/}"
  others=$(in_clone for-each-ref --format='%(objectname)' "refs/remotes/*/${renamed#refs/heads/}" | grep -vx "$(tip_of "$renamed")")
  if ! has_store || [ -n "$others" ]; then say "shared yes"; fi
  ref=$renamed
fi
has_store || exit 0
if is_underway; then say "operation $operation"; elif [ "$head" != "$ref" ]; then say "head ${head#refs/heads/}"; fi
