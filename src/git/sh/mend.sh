# Library: rebuilds a run's small files. Looking for damage starts no process. A store is only ever mended in place.
: "${run?}" "${worktree?}" "${ref?}" "${common?}" "${admin?}" "${store?}" "${control?}" "${pointer?}" "${marks?}"
. ./lock.sh
. ./worktree.sh
. ./confined.sh
. ./store.sh
. ./mend-clone.sh

seeded='config identity objects/info/alternates info/exclude info/attributes shallow borrowed packed-refs'
any_blank() { for file; do is_blank "$file" && return; done; return 1; }
lacks_pointer() { is_blank "$pointer" || { [ ! -e "$pointer" ] && [ -f "$store/borrowed" ] && { [ -f "$store/index" ] || [ -d "$store/logs" ]; }; }; }
lacks_record() {
  [ ! -e "$admin" ] && [ -f "$worktree/.git" ] && [ ! -L "$worktree" ] && [ -f "$control/base" ] || return
  read -r link <"$worktree/.git"
  [ "${link:-gitdir: $admin}" = "gitdir: $admin" ]
}
store_is_damaged() {
  has_store || return
  for name in $seeded; do is_blank "$store/$name" && return; done
  [ ! -s "$store/HEAD" ] || { [ -e "$store/refs/stash" ] && is_blank "$store/logs/refs/stash"; } ||
    any_blank "$store/index" "$store"/refs/stash "$store"/refs/heads/* "$store"/refs/heads/*/* "$store"/refs/tags/* \
      "$store"/refs/remotes/*/*
}
is_damaged() {
  lacks_pointer || lacks_record || store_is_damaged || any_blank "$control/base" "$common/$ref" "$common/$marks"/* \
    "$admin/crew-state" "$admin/HEAD" "$admin/commondir" "$admin/gitdir" "$admin/index" "$worktree/.git"
}
mend_record() {
  if lacks_record; then
    mkdir -p "$admin" && (cd "$admin" && touch crew-state index gitdir) || return
  fi
  # The state is first written before any file is checked out.
  if is_blank "$admin/crew-state" && { [ -e "$admin/index" ] || has_store; }; then say whole >"$admin/crew-state" || return; fi
  mend_clone "$run" "$ref" || return
  inspect
  [ "$state" = whole ] || return 0
  if [ ! -L "$worktree" ] && is_blank "$worktree/.git"; then say "gitdir: $admin" >"$worktree/.git" || return; fi
  if is_blank "$admin/gitdir"; then say "$(cd -P "$worktree" 2>/dev/null && pwd || say "$worktree")/.git" >"$admin/gitdir" || return; fi
  if is_blank "$admin/index"; then rm -f "$admin/index" && in_worktree read-tree HEAD; fi
}
# $1 is the base's ref.
mend_store() (
  last_tip=$(tip_of "$marks/synced" || tip_of "$ref") fresh=$control/fresh followed=$1
  origin=${followed#refs/remotes/} && origin=${origin%%/*}
  rm -rf "$fresh" && mkdir -p "$fresh/objects/info" "$fresh/info" "$fresh/refs/heads" "$fresh/refs/remotes/$origin" &&
    seed_store "$fresh" "$ref" "$last_tip" "$origin" "$followed" "$common/logs/$marks/base" "$store" || exit
  set -- "$last_tip"
  for name in $seeded; do
    ! is_blank "$store/$name" || set -- "$@" "$name" "$(cat "$fresh/$name" 2>/dev/null)"
  done
  ! is_blank "$store/refs/remotes/$origin/HEAD" || set -- "$@" "refs/remotes/$origin/HEAD" "ref: $followed"
  rm -rf "$fresh"
  script=$(cat ./confined/mend-store.sh)
  confined "$script" "$@"
)
mend() (
  if lacks_pointer; then say "gitdir: $store" >"$pointer" || exit; fi
  mend_every_run
  mend_record || exit
  recorded=$1
  if is_blank "$control/base"; then
    [ -n "$recorded" ] || recorded=$(sed -n 's/.*	crew: from //p' "$common/logs/$marks/base" 2>/dev/null | tail -n 1)
    [ -z "$recorded" ] || say "$recorded" >"$control/base"
  fi
  [ ! -s "$control/base" ] || read -r recorded <"$control/base"
  ! store_is_damaged || mend_store "$recorded"
)
# Every script on a run's worktree begins with this. $1 is the base's ref, or empty if the script is not told it.
mend_if_damaged() {
  [ -d "$common" ] && is_damaged || return 0
  lock
  mend "$1" </dev/null >&2 || { say "Could not mend the git files of $worktree" >&2; exit 1; }
}
