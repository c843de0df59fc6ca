# Library of `create`. `take_spare` leaves `spare` empty unless one has moved in. The files get the run's
# `.git` before they move, so that a kill at any point leaves a folder that the next `create` knows as its own.
: "${worktree?}" "${admin?}" "${shelf?}" "${now?}"
. ./stamps.sh
. ../../sh/worktree.sh

move_in() {
  checkout_fits || return
  say making >>"$admin/crew-state" && say "gitdir: $admin" >"$room/files/.git" &&
    rm -f "$worktree/.git" && rmdir "$worktree" && mv "$room/files" "$worktree" || return
  mv "$spare/index" "$admin/index" || drop_spare || exit
}
take_spare() {
  for each in "$shelf"/*/; do
    claim_spare "${each%/}" || continue
    move_in 2>/dev/null && return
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
finish_spare() {
  say "spare yes"
  delete_later "$room" "$spare"
}
