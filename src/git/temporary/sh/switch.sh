# In the sandbox. Takes a checkout of the base to `commit`, whose submodules and filters are an agent's to choose.
: "${commit?}"
. ../../sh/git.sh

fsync=none
before=$(git rev-parse HEAD) && git reset --quiet --hard "$commit" || exit
[ -f .gitmodules ] && git diff-tree -r "$before" "$commit" | grep -q '^:[0-7]* 160000 ' || exit 0
git submodule --quiet update --init --checkout --force --recursive
