# Brings every piece of work into the clone and names it: `work <kind> <id>`. Commits that the base had are left out.
# Answers `files` when there is a folder whose other files are still to be kept. The arguments are for list-work.sh.
: "${worktree?}" "${common?}" "${admin?}" "${marks?}"
. ./mend.sh
. ./exchange.sh
. ./commit-edits.sh
. ../../os/sh/priority.sh

mend_if_damaged ''
if [ ! -d "$common" ]; then
  [ -e "$worktree" ] || has_store && need_clone
  exit 0
fi
# A few thousand files. Reading them all again would hold up launches; fewer are read before they can.
[ -z "$(find "$admin/index" -size +256k 2>/dev/null)" ] || give_way $$
lock
inspect
if [ "$folder" = foreign ]; then
  [ -n "$state" ] || has_store && refuse "$worktree is no longer the worktree that crew made" "Move it away, then clean up again."
fi
refuse_if_moved
sync_store || exit
[ -z "$person" ] || say "tip $person"
has_files='' found='' theirs=''
[ "$folder" = ours ] && [ "$state" = whole ] && has_files=yes
# Git passes over a directory that it cannot read, and its files would be deleted unseen.
[ -z "$has_files" ] || find "$worktree/." -type d ! -perm -500 -exec chmod u+rx {} \; 2>/dev/null
if has_store || [ "$state" = whole ]; then
  list_work=$(cat ./confined/list-work.sh)
  found=$(confined "$list_work" "$admin/modules" "$has_files" "$(has_store && echo yes)" "${person:-$synced}" "$@") || {
    say "$found" | grep '^nested ' && exit 0
    exit 1
  }
  say "$found" | grep '^nested ' && exit 0
fi
ids=$(say "$found" | sed -n 's/^work [a-z]* \([0-9a-f]\{40,64\}\)$/\1/p')
# shellcheck disable=SC2086 # A list of ids.
if has_store && [ -n "$ids" ]; then import_objects $ids || exit; fi

# What a person has done in the worktree is in git's own record of it, not in the store.
if has_store && [ "$state" = whole ] && head=$(in_worktree rev-parse -q --verify HEAD); then
  theirs="work commits $head"
  for file in rebase-merge/autostash rebase-apply/autostash MERGE_AUTOSTASH; do
    [ ! -f "$admin/$file" ] || theirs="$theirs
work stash $(cat "$admin/$file")"
  done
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
  if [ "$word" != work ] || ! is_id "$id"; then continue; fi
  case $kind in
    commits) { [ -n "$base_known" ] && is_ancestor "$id" "$marks/base"; } || say "work commits $id" ;;
    edits | stash) say "work $kind $id" ;;
  esac
done
[ -z "$has_files" ] || say "files yes"
