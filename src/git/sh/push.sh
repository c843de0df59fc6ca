# Uploading to LFS is the pre-push hook's work, and hooks do not run. The lease refuses a push that lands meanwhile.
# The other options keep the user's settings from sending anything more.
: "${clone?}" "${remote?}" "${branch?}" "${commit?}" "${replaces?}"
. ./clone.sh

cd "$clone" || exit
export GIT_NO_REPLACE_OBJECTS=1
if [ -d "$git_dir/lfs/objects" ] && git grep -q filter=lfs "$commit" -- ':(glob)**/.gitattributes'; then
  git lfs push "$remote" "$commit" >&2 || exit
fi
git -c "remote.$remote.mirror=false" push --quiet --no-verify --no-follow-tags --recurse-submodules=no \
  "--force-with-lease=refs/heads/$branch:$replaces" "$remote" "$commit:refs/heads/$branch" || exit
# This ref is how a later run knows of the push. Git makes none in a bare clone, or in one of a single branch.
git update-ref --create-reflog -m "crew: push" "refs/remotes/$remote/$branch" "$commit" 2>/dev/null || true
