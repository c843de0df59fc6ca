# The agent's index, config and refs can all hide an edit, so the files that the commit holds are also compared by
# the host's git, which reads none of those. `private` is set when the agent cannot write the host's index either.
: "${commit?}" "${private?}"
. ./git.sh

index=$(mktemp -d) || exit
trap 'rm -rf "$index"' EXIT
[ -z "$private" ] || cp -p "$(git rev-parse --git-path index)" "$index/index" || exit
export GIT_INDEX_FILE="$index/index" GIT_NO_REPLACE_OBJECTS=1
git read-tree --reset "$commit" &&
  git -c diff.autoRefreshIndex=true diff --name-status --no-renames --ignore-submodules "$commit" --
