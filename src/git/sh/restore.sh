# Checks out the saved `ref` in a new folder, and answers `branch <name>`. Edits are a commit of all the files, whose
# parents are the last real commit and the index. The folder is made first, so that undoing can only ever delete a
# folder of this script's own.
: "${folder?}" "${ref?}" "${kind?}" "${name?}"
. ./inherit.sh

there() { git -C "$folder" "$@"; }
mkdir "$folder" || exit
number=1 branch=$name start=$ref
while tip_of "refs/heads/$branch" >/dev/null; do number=$((number + 1)) branch=$name-$number; done
[ "$kind" = stash ] && start=$ref^1
read_git_settings in_clone
if has_filters; then find_originals && run_filters_in "$originals"; fi
# Never sparse, since the work may lie anywhere. git-crypt needs its keys before any file is checked out.
at_clone -c core.sparseCheckout=false worktree add -q --force --no-checkout --detach "$folder" "$start" &&
  { ! find_keys || ln -s "$keys" "$(there rev-parse --absolute-git-dir)/git-crypt"; } && there reset -q --hard && case $kind in
  edits) there reset -q --soft "$ref^1" && there read-tree "$ref^2" ;;
  stash) there stash apply -q --index "$ref" ;;
esac && there branch "$branch" && there symbolic-ref HEAD "refs/heads/$branch" && say "branch $branch" && exit
at_clone worktree remove --force "$folder" 2>/dev/null || rm -rf "$folder"
exit 1
