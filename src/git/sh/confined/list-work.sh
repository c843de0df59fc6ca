# In the sandbox, because git runs programs that the store and nested repositories name. The arguments after the
# first four are `find`'s test for directories that need no search.
: "${worktree?}"
. ../commit-edits.sh

modules=$1 has_files=$2 has_store=$3 last_known=$4
shift 4
check_nested=$(cat ./check-nested.sh)
head=$(git rev-parse -q --verify HEAD) && echo "work commits $head"
for file in rebase-merge/orig-head rebase-apply/orig-head MERGE_HEAD; do
  [ -f "$GIT_DIR/$file" ] && echo "work commits $(head -n 1 "$GIT_DIR/$file")"
done
for file in rebase-merge/autostash rebase-apply/autostash MERGE_AUTOSTASH; do
  [ -f "$GIT_DIR/$file" ] && echo "work stash $(cat "$GIT_DIR/$file")"
done
if [ -n "$has_store" ]; then
  refs=$(git for-each-ref --format='%(objectname) %(refname)') || exit
  echo "$refs" | cat "$GIT_DIR/borrowed" "$GIT_DIR/borrowed" - | sort | uniq -u | while read -r id name; do
    case $name in refs/remotes/* | refs/stash) continue ;; esac
    id=$(git rev-parse -q --verify "$id^{commit}") && echo "work commits $id"
  done
  if git rev-parse -q --verify refs/stash >/dev/null; then
    git log -g --no-show-signature --format='work stash %H' refs/stash -- || exit
  fi
fi
[ -d "$modules" ] && find "$modules" -type d -name objects -prune | while IFS= read -r objects; do
  module=${objects%/objects}
  [ -f "$module/HEAD" ] || continue
  work=$(git --git-dir="$module" --work-tree=/ rev-list -1 --all --not --remotes --tags --) && [ -z "$work" ] ||
    echo "nested ${module#"$modules"/}"
done

index=$GIT_DIR/index
export GIT_INDEX_FILE="$GIT_DIR/crew-index" GIT_WORK_TREE=/
rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
head=${head:-$last_known}
clean=$(git rev-parse --verify "$head^{tree}") || exit
if [ -f "$index" ]; then cp -p "$index" "$GIT_INDEX_FILE"; else git read-tree "$head"; fi || exit
staged=$(git write-tree 2>/dev/null) || staged=$clean
files=$staged
if [ -n "$has_files" ]; then
  cd "$worktree" && GIT_WORK_TREE=$worktree || exit
  (
    unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
    find . -path ./.git -prune -o -name .git -prune -exec /bin/sh -c "$check_nested" sh {} + -o \( "$@" \) -prune
  ) || exit
  # Every file is read anew. An index's sizes, times and assume-unchanged marks can all hide an edit.
  rm "$GIT_INDEX_FILE" && git read-tree "$staged" || exit
  # A file that a sparse checkout leaves out is not deleted.
  if [ -f "$GIT_DIR/info/sparse-checkout" ] && [ -f "$index" ]; then
    GIT_INDEX_FILE=$index git ls-files -z -t | tr '\0\n' '\n\0' | LC_ALL=C sed -n 's/^S //p' | tr '\0\n' '\n\0' |
      git -c core.sparseCheckout=false update-index -z --skip-worktree --stdin || exit
  fi
  git -c core.sparseCheckout=false -c core.safecrlf=false -c advice.addEmbeddedRepo=false add -A &&
    files=$(git write-tree) || exit
  git ls-files -s | sed -n 's/^160000[^	]*	//p' | while IFS= read -r place; do
    if [ -e "$place/.git" ]; then
      (unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE; /bin/sh -c "$check_nested" sh "$place/.git")
    elif [ -n "$(ls -A "$place" 2>/dev/null)" ]; then echo "nested $place"; fi
  done
fi
if [ "$staged $files" != "$clean $clean" ]; then
  edits=$(commit_edits "$head" "$staged" "$files") || exit
  echo "work edits $edits"
fi
echo "trees $staged $files"
