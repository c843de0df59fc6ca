# Answers `tip <commit>` once the commits are fetched, unless the remote has no such branch.
: "${clone?}" "${remote?}" "${branch?}"
. ./clone.sh

cd "$clone" || exit
listed=$(git ls-remote -- "$remote" "refs/heads/$branch") || exit
tip=$(say "$listed" | awk -v ref="refs/heads/$branch" '$2 == ref { print $1 }')
[ -n "$tip" ] || exit 0
git rev-list --quiet --objects "$tip" --not --all -- 2>/dev/null || {
  fetch_objects "$remote" "refs/heads/$branch" &&
    { ! git grep -q filter=lfs "$tip" -- ':(glob)**/.gitattributes' || git lfs fetch "$remote" "$tip" >&2; }
} || exit
say "tip $tip"
