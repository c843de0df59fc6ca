# Each argument is `<number> <path>`. Answers `same <number>` where the clone has the same content.
: "${clone?}" "${worktree?}"

count=$# numbers=''
for entry; do
  file=${entry#* }
  # A clone that only links to the worktree's file has no copy of it.
  # shellcheck disable=SC3013 # Every sh has -ef.
  [ -f "$clone/$file" ] && [ -r "$clone/$file" ] && [ -r "$worktree/$file" ] && [ ! "$clone/$file" -ef "$worktree/$file" ] &&
    numbers="$numbers ${entry%% *}" && set -- "$@" "$clone/$file" "$worktree/$file"
done
shift "$count"
[ $# = 0 ] || git hash-object --no-filters -- "$@" | for number in $numbers; do
  read -r theirs && read -r own && [ "$theirs" = "$own" ] && echo "same $number"
done
exit 0
