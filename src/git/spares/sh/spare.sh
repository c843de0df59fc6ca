# Library: one spare. `open_spare <path>` sets `spare`, and `room`, where its files are; the other functions read both.
# A spare's `ready` file is written last. Its first line is the commit, what the spare holds and its kilobytes; the
# next two are the stamps. It holds a `checkout`, a `warm` install that must run again, or a `whole` one.
open_spare() { spare=$1 room=$1; [ ! -s "$spare/room" ] || IFS= read -r room <"$spare/room"; }
# shellcheck disable=SC2034 # It sets these for its callers.
read_spare() { { read -r made_from holds kilobytes && read -r its_checkout && read -r its_install; } 2>/dev/null <"$spare/ready"; }
# Only one process can make the file. Emptying the other keeps the spare from looking ready while it is deleted.
claim_spare() {
  [ -s "$1/ready" ] || return
  set -C
  { echo $$ >"$1/taken"; } 2>/dev/null || { set +C; return 1; }
  set +C
  open_spare "$1"
  read_spare && true >"$spare/ready"
}
is_taken() {
  [ -f "$spare/taken" ] || return
  if read -r taker <"$spare/taken"; then kill -0 "$taker"; else [ -n "$(find "$spare/taken" -mmin -1)" ]; fi 2>/dev/null
}
exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_plain_path() { case $1 in *[!A-Za-z0-9_./+-]*) return 1 ;; esac; }
is_cache() { case ${1##*/} in .cache | .npm | .yarn | .bun | .cargo | .m2 | .gradle | go) return ;; esac; return 1; }

set_aside() { count=$((count + 1)); ! exists "$1" || mv "$1" "$2/stripped/$count"; }
# Takes out all that the install made but its downloads, by renaming, which is quick.
strip_install() {
  mkdir -p "$room/stripped" "$spare/stripped" || return
  count=0
  while IFS= read -r output; do
    set_aside "$room/files/${output%/}" "$room" || return
  done <"$spare/outputs"
  for output in "$spare/home"/* "$spare/home"/.[!.]*; do
    is_cache "$output" || set_aside "$output" "$spare" || return
  done
  true >"$spare/outputs" && true >"$spare/naming-files" && true >"$spare/naming-links"
}
