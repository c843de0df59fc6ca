# The agent's index, config and refs can all hide an edit, so the files that the commit holds are also compared by
# the host's git, which reads none of those. `private` is set when the agent cannot write the host's index either.
: "${commit?}" "${private?}"
. ./filters.sh

index=$(mktemp -d) || exit
trap 'rm -rf "$index"' EXIT
[ -z "$private" ] || cp -p "$(git rev-parse --git-path index)" "$index/index" || exit
export GIT_INDEX_FILE="$index/index" GIT_NO_REPLACE_OBJECTS=1
git_settings=$(git config --get-regexp '^filter\.')
! has_filters || run_filters_in "$(git worktree list --porcelain | sed -n '1s/^worktree //p')"
# In a sparse checkout a file may be absent and not deleted.
sparse=
[ ! -f "$(git rev-parse --git-path info/sparse-checkout)" ] || sparse=--diff-filter=d
git read-tree --reset "$commit" &&
  git -c diff.autoRefreshIndex=true diff $sparse --name-status --no-renames --ignore-submodules "$commit" --
