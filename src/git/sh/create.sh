# Makes a run's worktree, or finishes one that was begun. The arguments are the `copy` patterns.
: "${worktree?}" "${ref?}" "${common?}" "${admin?}" "${root?}" "${store?}" "${control?}" "${pointer?}" "${marks?}"
: "${home?}" "${input?}" "${remote?}" "${commit?}" "${base_ref?}" "${private?}" "${shelf?}" "${workers?}"
. ./mend.sh
. ./exchange.sh
. ./branch.sh
. ./store.sh
. ./copy.sh
. ../spares/sh/take.sh

check_out() {
  [ -n "$spare" ] && switch_spare "$tip" && return
  in_worktree -c checkout.workers="$workers" -c checkout.thresholdForParallelism=1000 read-tree --reset -u "$tip"
}
check_out_submodules() {
  # Active for this command only: initialising them would need the clone's config lock.
  git -c submodule.active=. submodule -q update --checkout --force --recursive --jobs 4 >&2 || return
  prepare=$(cat ./prepare-submodule.sh)
  [ "$making" = remaking ] || CREW_IDENTITY=$store/identity CREW_PRIVATE=$private git -c submodule.active=. \
    submodule -q foreach --recursive "$prepare"
}
make_directories() {
  [ -n "$private" ] && ! has_store && new_store=yes
  if [ -n "$new_store" ]; then
    [ -e "$store/config" ] && rm -rf "$store" "$common/logs/$marks/base"
    set -- "$@" "$store/objects/info" "$store/objects/pack" "$store/info" "$store/refs/heads" "$store/refs/remotes/$remote"
  fi
  mkdir -p "$@" "$store" "$home" "$input" && say "$base_ref" >"$control/base"
}
seed() { seed_store "$store" "$ref" "$tip" "$remote" "$base_ref" "$common/logs/$marks/base"; }
# The sandbox's git must store a filtered file as the host's does. One file is tried for each filter.
require_filters() {
  for filter in $(used_filters "$tip"); do
    case $git_settings in *"filter.$filter."*) ;; *) continue ;; esac
    sample=$(in_worktree ls-files -z -t -- ":(attr:filter=$filter)" | tr '\0' '\n' | sed -n 's/^H //p' | head -n 1)
    if [ ! -f "$sample" ] || [ -L "$sample" ]; then continue; fi
    # shellcheck disable=SC2016 # For the sandbox's shell.
    theirs=$(confined 'cd "$worktree" && git hash-object -- "$1" 2>&1' "$sample") &&
      { [ "${theirs##*[!0-9a-f]}" = "$(in_worktree rev-parse ":$sample")" ] ||
        [ "$(in_worktree hash-object -- "$sample")" != "$(in_worktree rev-parse ":$sample")" ]; } && continue
    refuse "The git filter $filter does not work in the sandbox as it does outside, on $sample: $(say "$theirs" | head -n 1)" \
      "Add its program, and the files that it reads, to sandbox.readable."
  done
}
undo() {
  wait
  cd /
  delete "$worktree"
  [ "$making" = making ] && rm -rf "$admin"
  if ! has_store || [ -n "$new_store" ]; then
    [ -n "$new_branch" ] && in_clone update-ref -d "$ref" "$start" 2>/dev/null
    for mark in base synced ${new_branch:+made}; do in_clone update-ref -d "$marks/$mark"; done
    rm -rf "$store"
  fi
  leave
}
leave() {
  unlock
  [ -e "$admin" ] || [ -e "$store/HEAD" ] && return
  rm -rf "$control"
  rmdir "$store" "$home" "$input" "${control%/*}" "$root" 2>/dev/null
}

new_store='' new_branch='' spare=''
mend_if_damaged "$base_ref"
lock
trap leave EXIT
need_clone
# shellcheck disable=SC3013 # Every sh has -ef.
[ "$common" -ef "$git_dir" ] || refuse "The git directory of $clone is $git_dir, where $common was expected" "Put a plain clone there."
inspect
[ "$folder" = foreign ] &&
  refuse "$worktree already exists and is not a worktree that crew made" "Move it away, then start the ticket again."
refuse_if_moved
has_store || [ ! -e "$store/logs" ] ||
  refuse "The git store $store has been worked in, but is no longer whole" "Take what you need from it, then move it away."
[ -n "$private" ] || in_clone var GIT_COMMITTER_IDENT >/dev/null 2>&1 || say "anonymous yes"

if [ "$folder" = ours ] && [ "$state" = whole ]; then
  make_directories || exit
  if [ -n "$new_store" ]; then
    tip=$(in_clone rev-parse --verify "$ref") &&
      printf 'update %s %s\n' "$marks/base" "$commit" "$marks/synced" "$tip" | in_clone update-ref --create-reflog --stdin &&
      seed && finish_store "$store" "$admin/index" "$pointer" || exit
  fi
  say "continued yes"
  say "untouched yes"
  exit
fi

# A folder that was deleted by hand leaves a store and submodules that may hold work.
case $state in whole | remaking) making=remaking ;; *) making=making ;; esac
if has_store; then sync_store || exit; fi
if [ -e "$admin" ]; then
  [ "$folder" = ours ] && { empty_folder || exit; }
  rm -rf "$admin/gitdir" "$admin/index" "$admin/index.lock"
  [ "$making" = making ] && rm -rf "$admin/modules"
fi
trap undo EXIT
make_directories "$admin" "$worktree" ${shelf:+"$shelf"} && make_branch "$making" || exit
if [ -n "$shelf" ]; then
  echo used >"$shelf/used"
  [ -n "$new_branch" ] && [ "$tip" = "$commit" ] && [ "$making" = making ] && ! has_store && ! is_sparse && take_spare
fi
register "$making" && inherit_into_record "$admin" || exit
read_git_settings in_clone
case $git_settings in *includeif.onbranch:*) read_git_settings in_worktree ;; esac
if has_filters; then say "filtered yes"; find_originals && run_filters_in "$originals"; fi
[ -z "$new_store" ] || seed &
seeding=$!
check_out || { [ -n "$spare" ] && drop_spare && check_out; } || exit
wait $seeding || exit
if [ -f .gitmodules ]; then check_out_submodules || exit; fi
# A new store ignores the copies.
copy_files "$worktree" "${new_store:+$store/info/exclude}" "$@" || exit
if [ -n "$new_store" ]; then
  finish_store "$store" "$admin/index" "$pointer" || exit
  ! has_filters || require_filters
elif has_store; then
  # shellcheck disable=SC2016 # For the sandbox's shell.
  confined 'cd "$worktree" && rm -f "$GIT_DIR/index.lock" && git checkout-index -a -f -u' || exit
fi
[ -n "$private" ] && [ -s "$common/objects/info/alternates" ] &&
  say "warning $clone borrows objects from another repository, which the sandbox cannot read. Add it to sandbox.readable."
say whole >>"$admin/crew-state" || exit
trap unlock EXIT
# No rebuilding can tell a lost "whole" from a folder half made, nor recover the ignore rules for the copies.
# It waits a moment, since forcing the disk would stall the launches that are under way.
(trap - EXIT; cd / && sleep 2; sync "$admin/crew-state" ${private:+"$store/info/exclude"}) </dev/null >/dev/null 2>&1 &
[ -z "$spare" ] || finish_spare
