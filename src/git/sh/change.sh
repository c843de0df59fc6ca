# Prints where `commit` left the base, then the files that it changes, each ending in NUL.
: "${commit?}" "${base?}" "${base_ref?}"

now=$(git rev-parse --quiet --verify "$base_ref")
from=$(git merge-base "$commit" "$base" ${now:+"$now"}) || exit
printf '%s\0' "$from"
exec git diff --name-only --no-renames --ignore-submodules=none -z "$from" "$commit" --
