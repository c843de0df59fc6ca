# Gives the agent's branch the ref $1. Safe to repeat.
: "${ref?}"

tip=$(git rev-parse -q --verify "$ref") || exit 0
git update-ref "$1" "$tip" || exit
[ "$(git symbolic-ref -q HEAD)" != "$ref" ] || git symbolic-ref HEAD "$1" || exit
git update-ref -d "$ref"
