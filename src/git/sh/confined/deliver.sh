# Moves the agent's branch from $1 to $2. The files are already the person's, so only the index and refs follow.
: "${worktree?}" "${ref?}"

# Git must see the files when it writes an index, or it forgets edits made in the same second as the last write.
cd "$worktree" 2>/dev/null || true
export GIT_WORK_TREE="$PWD"
if [ "$(git rev-parse -q --verify HEAD)" = "$1" ]; then
  git read-tree -m -i "$1" "$2" 2>/dev/null || git read-tree "$2" || { sleep 1; git read-tree "$2"; } || exit
  git update-ref -m "crew: a person's commits" HEAD "$2" "$1" || exit
fi
[ "$(git symbolic-ref -q HEAD)" = "$ref" ] && [ "$(git rev-parse -q --verify HEAD)" != "$2" ] && exit 1
git update-ref "$ref" "$2"
