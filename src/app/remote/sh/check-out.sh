# A branch that is there already is only ever moved forward, so nothing that was done on it is lost.
: "${clone?}" "${remote?}" "${branch?}" "${pushed?}" "${commit?}"
. ../../../git/sh/git.sh
cd "$clone" || exit
if git rev-parse -q --verify "refs/heads/$branch" >/dev/null; then
  git switch -q "$branch" && { [ -z "$pushed" ] || git merge -q --ff-only "$commit"; }
else
  git switch -q --no-track -c "$branch" "$commit" && { [ -z "$pushed" ] || git branch -q -u "$remote/$branch"; }
fi
