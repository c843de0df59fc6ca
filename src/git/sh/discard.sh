# Each step leaves a state from which both `create` and another removal can go on. `tip` is what was saved.
: "${run?}" "${worktree?}" "${branch?}" "${ref?}" "${tip?}" "${common?}" "${admin?}" "${root?}" "${store?}" "${pointer?}" "${marks?}" "${diverged?}"
. ./mend.sh
. ../../os/sh/delete.sh

mend_if_damaged ''
bin=${worktree%/*}/.crew-trash state_bin=${root%/*/*}/.crew-trash
discard() { [ ! -e "$1" ] || mv "$1" "$2-$run-$$-$3" || exit; }
if [ -d "$common" ]; then
  lock
  [ "$(tip_of "$ref")" = "$tip" ] || refuse "The branch $branch moved during the cleanup" "Clean up again."
  inspect
  [ "$folder" = ours ] || { [ "$folder" = none ] && [ -e "$admin" ]; } && discard "$worktree" "$bin" files
  discard "$admin" "$bin" record
  discard "$store" "$state_bin" store
  rm -f "$pointer"
  if [ -n "$tip" ] && tip_of "$marks/made" >/dev/null &&
    [ -z "$(in_clone for-each-ref --format='%(worktreepath)' "$ref")" ]; then
    in_clone update-ref -d "$ref" "$tip" || exit
    in_clone config --remove-section "branch.$branch" 2>/dev/null
  fi
  in_clone for-each-ref --format='delete %(refname)' "$marks" "$diverged" | in_clone update-ref --stdin || exit
fi
discard "$root" "$state_bin" run
# Those that have lain there for a while are deletions that were cut short.
set -- "$bin-$run-$$"-* "$state_bin-$run-$$"-*
for old in "$bin"-* "$state_bin"-*; do
  [ -e "$old" ] && [ -n "$(find "$old" -prune -cmin +10)" ] && set -- "$@" "$old"
done 2>/dev/null
delete_later "$@"
