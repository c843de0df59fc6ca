# Answers `tip <commit>` once the commits are fetched, unless the remote has no such branch.
: "${clone?}" "${source?}" "${branch?}"
. ./clone.sh

cd "$clone" || exit
listed=$(git ls-remote -- "$source" "refs/heads/$branch") || exit
tip=$(say "$listed" | awk -v ref="refs/heads/$branch" '$2 == ref { print $1 }')
[ -n "$tip" ] || exit 0
git rev-list --quiet --objects "$tip" --not --all -- 2>/dev/null || {
  fetch_objects "$source" "refs/heads/$branch" &&
    { ! git grep -q filter=lfs "$tip" -- ':(glob)**/.gitattributes' || git lfs fetch "$source" "$tip" >&2; }
} || exit
say "tip $tip"
