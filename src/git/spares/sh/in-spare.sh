# Library: the clone's git directory with an index of the spare's own, so that the clone has no record of it.
: "${clone?}"
. ../../sh/clone.sh
. ./spare.sh

in_spare() {
  GIT_INDEX_FILE=$spare/index git --git-dir="$clone/.git" --work-tree="$room/files" -C "$room/files" \
    -c core.sparseCheckout=false -c index.sparse=false -c core.untrackedCache=false "$@"
}
