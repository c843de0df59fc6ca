import { GIVE_WAY } from "../../os/priority.ts";
import { quote } from "../../os/shell.ts";
import { GENERATED } from "../leftovers/select.ts";
import { sh } from "../script.ts";
import { RUN_PRELUDE } from "./run-prelude.ts";
import { SYNC_FUNCTION } from "./sync.ts";

/** A few thousand files. Reading them all again would hold up launches; fewer are read before they can. */
const LARGE_INDEX_KILOBYTES = 256;

/** Commits made from the same files get the same id, so that saving twice saves once. */
const COMMIT_EDITS = sh`
commit_edits() (
  date=$(git log -1 --no-show-signature --format='@%ct +0000' $1 -- 2>/dev/null)
  export GIT_AUTHOR_NAME=crew GIT_AUTHOR_EMAIL=crew@localhost GIT_AUTHOR_DATE="$date"
  export GIT_COMMITTER_NAME=crew GIT_COMMITTER_EMAIL=crew@localhost GIT_COMMITTER_DATE="$date"
  index=$(git commit-tree --no-gpg-sign -m "Staged edits" -p "$1" "$2") &&
    git commit-tree --no-gpg-sign -m "Uncommitted edits and untracked files" -p "$1" -p "$index" "$3"
)`;

const CHECK_NESTED = sh`
for entry; do
  place=\${entry%/.git}
  [ -d "$entry" ] && [ ! -e "$entry/HEAD" ] && continue
  work=$(cd "$place" && git --no-optional-locks status --porcelain --untracked-files=normal && git rev-list -1 --all --not --remotes $(
    git rev-parse -q --verify refs/remotes/crew/start >/dev/null && echo --tags) --) ||
    { printf 'nested %s (git cannot tell: %s)\n' "\${place#./}" "$( (cd "$place" && git --no-optional-locks status) 2>&1 >/dev/null | tail -n 1)"; continue; }
  [ -z "$work" ] || printf 'nested %s\n' "\${place#./}"
done`;

/** In the sandbox, because git runs programs that the store and nested repositories name. */
const LIST_WORK = sh`${COMMIT_EDITS}
modules=$1 has_files=$2 has_store=$3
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
  module=\${objects%/objects}
  [ -f "$module/HEAD" ] || continue
  work=$(git --git-dir="$module" --work-tree=/ rev-list -1 --all --not --remotes --tags --) && [ -z "$work" ] ||
    echo "nested \${module#"$modules"/}"
done

index=$GIT_DIR/index
export GIT_INDEX_FILE="$GIT_DIR/crew-index" GIT_WORK_TREE=/
rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
head=\${head:-$4}
clean=$(git rev-parse --verify "$head^{tree}") || exit
if [ -f "$index" ]; then cp -p "$index" "$GIT_INDEX_FILE"; else git read-tree "$head"; fi || exit
staged=$(git write-tree 2>/dev/null) || staged=$clean
files=$staged
if [ -n "$has_files" ]; then
  cd "$worktree" && GIT_WORK_TREE=$worktree || exit
  (
    unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
    find . -path ./.git -prune -o -name .git -prune -exec /bin/sh -c ${quote(CHECK_NESTED)} sh {} + \
      -o \( ${GENERATED.map((name) => `-name ${name}`).join(" -o ")} \) -prune
  ) || exit
  # Every file is read anew. An index's sizes, times and assume-unchanged marks can all hide an edit.
  rm "$GIT_INDEX_FILE" && git read-tree "$staged" || exit
  git -c core.sparseCheckout=false -c core.safecrlf=false -c advice.addEmbeddedRepo=false add -A &&
    files=$(git write-tree) || exit
  git ls-files -s | sed -n 's/^160000[^	]*	//p' | while IFS= read -r place; do
    if [ -e "$place/.git" ]; then
      (unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE; /bin/sh -c ${quote(CHECK_NESTED)} sh "$place/.git")
    elif [ -n "$(ls -A "$place" 2>/dev/null)" ]; then echo "nested $place"; fi
  done
fi
if [ "$staged $files" != "$clean $clean" ]; then
  edits=$(commit_edits "$head" "$staged" "$files") || exit
  echo "work edits $edits"
fi
echo "trees $staged $files"`;

/**
 * Brings every piece of work into the clone and names it: `work <kind> <id>`. Commits that the base had are left
 * out. Answers `files` when there is a folder whose other files are still to be kept.
 */
export const SURVEY = sh`${RUN_PRELUDE}${SYNC_FUNCTION}${COMMIT_EDITS}${GIVE_WAY}
if [ ! -d "$common" ]; then
  [ -e "$worktree" ] || has_store && need_clone
  exit 0
fi
[ -z "$(find "$admin/index" -size +${String(LARGE_INDEX_KILOBYTES)}k 2>/dev/null)" ] || give_way $$
lock
inspect
if [ "$folder" = foreign ]; then
  [ -n "$state" ] || has_store && refuse "$worktree is no longer the worktree that crew made" "Move it away, then clean up again."
fi
refuse_if_moved
sync_store || exit
[ -z "$person" ] || say "tip $person"
has_files= found= theirs=
[ "$folder" = ours ] && [ "$state" = whole ] && has_files=yes
# Git passes over a directory that it cannot read, and its files would be deleted unseen.
[ -z "$has_files" ] || find "$worktree/." -type d ! -perm -500 -exec chmod u+rx {} \; 2>/dev/null
if has_store || [ "$state" = whole ]; then
  found=$(confined ${quote(LIST_WORK)} "$admin/modules" "$has_files" "$(has_store && echo yes)" "\${person:-$synced}") || {
    say "$found" | grep '^nested ' && exit 0
    exit 1
  }
  say "$found" | grep '^nested ' && exit 0
fi
ids=$(say "$found" | sed -n 's/^work [a-z]* \([0-9a-f]\{40,64\}\)$/\1/p')
if has_store && [ -n "$ids" ]; then import_objects $ids || exit; fi

# What a person has done in the worktree is in git's own record of it, not in the store.
if has_store && [ "$state" = whole ] && head=$(in_worktree rev-parse -q --verify HEAD); then
  theirs="work commits $head"
  if staged=$(in_worktree write-tree 2>/dev/null); then
    case "$(in_clone rev-parse "$head^{tree}") $found" in
      *"$staged"*) ;;
      *) theirs="$theirs
work edits $(export GIT_DIR="$common"; commit_edits "$head" "$staged" "$staged")" ;;
    esac
  fi
fi
[ -n "$state$base_known$synced" ] || has_store || tip_of "$marks/made" >/dev/null || exit 0
printf '%s\n' "work commits $person" "$found" "$theirs" | while read -r word kind id; do
  [ "$word" = work ] && is_id "$id" || continue
  case $kind in
    commits) [ -n "$base_known" ] && is_ancestor "$id" "$marks/base" || say "work commits $id" ;;
    edits | stash) say "work $kind $id" ;;
  esac
done
[ -z "$has_files" ] || say "files yes"
`;
