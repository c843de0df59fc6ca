# On the runner: as if the person had committed in the worktree. The agent's uncommitted edits stay, or it fails.
: "${admin?}" "${worktree?}" "${branch?}" "${tip?}" "${person?}"
. ../../git/sh/git.sh
in_worktree() { git --git-dir="$admin" --work-tree="$worktree" "$@"; }
cd "$worktree" && [ "$(in_worktree symbolic-ref -q HEAD)" = "refs/heads/$branch" ] &&
  [ "$(in_worktree rev-parse HEAD)" = "$tip" ] || exit
in_worktree update-index -q --refresh
in_worktree reset -q --keep "$person"
