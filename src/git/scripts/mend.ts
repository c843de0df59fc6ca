import { quote } from "../../os/shell.ts";
import { sh } from "../script.ts";

/** A power cut leaves a file that was just written empty. These take a git directory, and work from its reflogs. */
const REFLOG_FUNCTIONS = sh`
is_blank() { [ -f "$1" ] && [ ! -s "$1" ] && [ ! -L "$1" ]; }
last_logged() { tail -n 1 "$1/logs/$2" 2>/dev/null | cut -d ' ' -f 2 | grep -E '^[0-9a-f]{40,}$' | grep -v '^0*$'; }
mend_ref() {
  is_blank "$1/$2" || return 0
  if id=$(last_logged "$1" "$2"); then echo "$id" >"$1/$2"; else rm -f "$1/$2"; fi
}
# $2 holds the branches, and $3 is the one that HEAD started on.
mend_head() {
  [ ! -s "$1/HEAD" ] || return 0
  name=$(sed -n 's/.*	checkout: moving from .* to //p' "$1/logs/HEAD" 2>/dev/null | tail -n 1)
  head="ref: \${name:+refs/heads/}\${name:-$3}"
  if [ -d "$1/rebase-merge" ] || { [ -n "$name" ] && [ ! -e "$2/logs/refs/heads/$name" ] && [ "$head" != "ref: $3" ]; }; then
    head=$(last_logged "$1" HEAD) || head="ref: $3"
  fi
  rm -f "$1/HEAD" && echo "$head" >"$1/HEAD"
}`;

/** What crew wrote in the clone for the run $1, whose branch is $2. Any of it, if empty, breaks every fetch there. */
export const MEND_CLONE_FUNCTIONS = sh`${REFLOG_FUNCTIONS}
mend_clone() (
  cd "$clone/.git" || exit
  was_blank=
  is_blank "$2" && was_blank=yes
  for name in "$2" "refs/crew-runs/$1"/*; do mend_ref . "$name" || exit; done
  # The reflog may have lost its last lines, and an older tip would pass for a person's reset.
  if [ -n "$was_blank" ] && in_clone merge-base --is-ancestor "$2" "refs/crew-runs/$1/synced" 2>/dev/null; then
    in_clone rev-parse "refs/crew-runs/$1/synced" >"$2" || exit
  fi
  record=worktrees/crew-$1
  [ -f "$record/crew-state" ] && [ -f "$record/gitdir" ] || exit 0
  [ -s "$record/commondir" ] || echo ../.. >"$record/commondir" || exit
  [ -d reftable ] || mend_head "$record" . "$2"
)
# Fails when nothing is empty, so that a caller knows whether to try again.
mend_every_run() (
  cd "$clone/.git" || exit
  blank() { find "$@" -type f -size 0 ! -name '*.lock' 2>/dev/null; }
  [ -n "$(blank refs worktrees/crew-*/HEAD worktrees/crew-*/commondir)" ] || exit
  for log in logs/refs/crew-runs/*/base; do
    run=\${log%/base} && run=\${run##*/}
    for branch in logs/refs/heads/*-"$run"; do
      [ ! -f "$branch" ] || mend_clone "$run" "\${branch#logs/}"
    done
  done
  blank refs/remotes | while IFS= read -r name; do mend_ref . "$name"; done
)
`;

const SEEDED = "config identity objects/info/alternates info/exclude info/attributes shallow borrowed packed-refs";

/** In the sandbox, since the agent may have put links in the store. The arguments are a fallback tip, then names and contents. */
const MEND_STORE = sh`${REFLOG_FUNCTIONS}
cd "$GIT_DIR" || exit
tip=$1 unpacked=
shift
is_blank packed-refs && unpacked=yes
while [ $# -gt 0 ]; do
  rm -f "$1" && { [ -z "$2" ] || printf '%s\n' "$2" >"$1"; } || exit
  shift 2
done
[ -z "$unpacked" ] || find logs/refs/heads logs/refs/stash -type f 2>/dev/null | while IFS= read -r log; do
  name=\${log#logs/}
  [ -e "$name" ] || { mkdir -p "\${name%/*}" && true >"$name"; }
done
lost_stashes=
is_blank logs/refs/stash && [ -e refs/stash ] && lost_stashes=yes
find refs objects -type f -size 0 ! -name '*.lock' ! -path 'objects/pack/*' ! -path 'objects/info/*' | while IFS= read -r name; do
  mend_ref . "$name"
done
mend_head . . "$ref" || exit
[ -z "$unpacked" ] && [ -s "$ref" ] || git rev-parse -q --verify "$ref" >/dev/null || [ -z "$tip" ] || git update-ref "$ref" "$tip" || exit
if [ -n "$lost_stashes" ]; then
  # The reflog was the only list of them, so they are known by their shape.
  top=$(git rev-parse -q --verify refs/stash)
  rm -f refs/stash logs/refs/stash
  ids=$(git fsck --connectivity-only --unreachable --no-reflogs 2>/dev/null | sed -n 's/^unreachable commit //p')
  [ -z "$ids" ] || ids=$(git rev-list --no-walk --reverse --merges -E --grep='^(WIP on|On) ' $ids) || exit
  for id in $(printf '%s\n' $ids | grep -vx "$top") $top; do git stash store -m "$(git log -1 --format=%s "$id")" "$id" || exit; done
fi
[ -s index ] || { rm -f index index.lock && git read-tree HEAD; }`;

/**
 * Rebuilds a run's small files. Looking for damage starts no process. A store is only ever mended in place.
 * Needs `lock`, `inspect`, `confined` and `seed_store`.
 */
export const MEND_FUNCTIONS = sh`${MEND_CLONE_FUNCTIONS}
any_blank() { for file; do is_blank "$file" && return; done; return 1; }
lacks_pointer() { is_blank "$pointer" || { [ ! -e "$pointer" ] && [ -f "$store/borrowed" ] && { [ -f "$store/index" ] || [ -d "$store/logs" ]; }; }; }
lacks_record() {
  [ ! -e "$admin" ] && [ -f "$worktree/.git" ] && [ ! -L "$worktree" ] && [ -f "$control/base" ] || return
  read -r link <"$worktree/.git"
  [ "\${link:-gitdir: $admin}" = "gitdir: $admin" ]
}
store_is_damaged() {
  has_store || return
  [ ! -s "$store/HEAD" ] || { [ -e "$store/refs/stash" ] && is_blank "$store/logs/refs/stash"; } ||
    any_blank "$store/index" "$store"/refs/stash "$store"/refs/heads/* "$store"/refs/heads/*/* "$store"/refs/tags/* \
      "$store"/refs/remotes/*/* ${SEEDED.replace(/\S+/g, '"$$store/$&"')}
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
mend_store() (
  tip=$(tip_of "$marks/synced" || tip_of "$ref") fresh=$control/fresh
  remote=\${base_ref#refs/remotes/} && remote=\${remote%%/*}
  rm -rf "$fresh" && mkdir -p "$fresh/objects/info" "$fresh/info" "$fresh/refs/heads" "$fresh/refs/remotes/$remote" &&
    (store=$fresh && seed_store) || exit
  set -- "$tip"
  for name in ${SEEDED}; do
    ! is_blank "$store/$name" || set -- "$@" "$name" "$(cat "$fresh/$name" 2>/dev/null)"
  done
  ! is_blank "$store/refs/remotes/$remote/HEAD" || set -- "$@" "refs/remotes/$remote/HEAD" "ref: $base_ref"
  rm -rf "$fresh"
  confined ${quote(MEND_STORE)} "$@"
)
mend() (
  if lacks_pointer; then say "gitdir: $store" >"$pointer" || exit; fi
  mend_every_run
  mend_record || exit
  if is_blank "$control/base"; then
    [ -n "$base_ref" ] || base_ref=$(sed -n 's/.*	crew: from //p' "$common/logs/$marks/base" 2>/dev/null | tail -n 1)
    [ -z "$base_ref" ] || say "$base_ref" >"$control/base"
  fi
  [ ! -s "$control/base" ] || read -r base_ref <"$control/base"
  ! store_is_damaged || mend_store
)
`;
