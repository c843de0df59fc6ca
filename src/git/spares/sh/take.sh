# Library of `create`. `take_spare <copy patterns>` leaves `spare` empty unless one has moved in. The files get the run's
# `.git` before they move, so that a kill at any point leaves a folder that the next `create` knows as its own.
: "${worktree?}" "${admin?}" "${control?}" "${home?}" "${shelf?}" "${now?}"
. ./stamps.sh
. ../../sh/worktree.sh
. ../../leftovers/sh/listing.sh

rename_paths() {
  if [ -s "$spare/naming-files" ]; then
    tr '\n' '\0' <"$spare/naming-files" | LC_ALL=C xargs -0 sed -i.crew-old "s|$room/files|$worktree|g" &&
      sed 's/$/.crew-old/' "$spare/naming-files" | tr '\n' '\0' | xargs -0 rm -f || return
  fi
  while IFS= read -r link; do
    target=$(readlink "$link") && ln -sfn "$worktree${target#"$room/files"}" "$link" || return
  done <"$spare/naming-links"
  [ -s "$spare/naming-files" ] || [ -s "$spare/naming-links" ] || return 0
  # They are still the install's own, so cleanup must know them as they now are.
  sed -n "s|^$room/files/|./|p" "$spare/naming-files" "$spare/naming-links" | {
    set --
    while IFS= read -r file; do set -- "$@" "$file"; done
    [ $# != 0 ] && cd "$room/files" && echo start// && list_files "$@" && echo spare//
  } | gzip -1 >>"$spare/installs"
}
# A path with a space or a quote would have been written differently, so it cannot just be put in.
can_rename() { is_plain_path "$worktree" || { [ ! -s "$spare/naming-files" ] && [ ! -s "$spare/naming-links" ]; }; }
move_in() {
  checkout_fits || return
  if [ "$holds" != checkout ]; then
    if can_rename && install_fits "$@"; then rename_paths; else holds=checkout; strip_install; fi || return
  fi
  say making >>"$admin/crew-state" && say "gitdir: $admin" >"$room/files/.git" &&
    rm -f "$worktree/.git" && rmdir "$worktree" && mv "$room/files" "$worktree" || return
  mv "$spare/index" "$admin/index" || drop_spare || exit
}
take_spare() {
  for each in "$shelf"/*/; do
    claim_spare "${each%/}" || continue
    move_in "$@" 2>/dev/null && return
    delete_later "$room" "$spare"
    [ -d "$worktree" ] || mkdir "$worktree"
    break
  done
  spare=
}
# To the commit $1. It looks only at files that differ, so a watch must have seen the others intact within two minutes.
switch_spare() {
  { read -r intact_at <"$spare/intact" && [ $((now - intact_at)) -lt 120 ] && [ "$now" -ge "$intact_at" ] &&
    in_worktree read-tree -m -u "$made_from" "$1"; } 2>/dev/null
}
# Back to an empty folder, for an ordinary checkout.
drop_spare() {
  delete_later "$room" "$spare"
  spare=
  empty_folder && rm -f "$admin/index" "$admin/index.lock"
}
# A HOME that an earlier attempt has filled stays, and then the install must run.
finish_spare() {
  { rmdir "$home" && mv "$spare/home" "$home"; } 2>/dev/null || { holds=warm; mkdir -p "$home"; }
  [ ! -f "$spare/installs" ] || mv "$spare/installs" "$control/installs"
  say "spare $holds"
  delete_later "$room" "$spare"
}
