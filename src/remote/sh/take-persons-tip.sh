# On the runner: as if the person had committed in the worktree. The agent's uncommitted edits stay, or it fails.
: "${admin?}" "${worktree?}" "${branch?}" "${tip?}" "${person?}"
. ../../git/sh/git.sh
in_worktree() { git --git-dir="$admin" --work-tree="$worktree" "$@"; }
cd "$worktree" && [ "$(in_worktree symbolic-ref -q HEAD)" = "refs/heads/$branch" ] &&
  [ "$(in_worktree rev-parse HEAD)" = "$tip" ] || exit
in_worktree update-index -q --refresh
# A tip with the same tree is the signed twin of the agent's, and must not pass for a person's commits.
in_worktree diff-tree --quiet "$tip" "$person" && export GIT_REFLOG_ACTION="crew: signed"
in_worktree reset -q --keep "$person"
