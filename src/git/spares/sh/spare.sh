# Library: one spare. `open_spare <path>` sets `spare`, and `room`, where its files are; the other functions read both.
# A spare's `ready` file is written last. Its first line is the commit and the spare's kilobytes; the second is the stamp.
# shellcheck disable=SC2034 # It sets these for its callers.
open_spare() { spare=$1 room=$1; [ ! -s "$spare/room" ] || IFS= read -r room <"$spare/room"; }
# shellcheck disable=SC2034 # It sets these for its callers.
read_spare() { { read -r made_from kilobytes && read -r its_checkout; } 2>/dev/null <"$spare/ready"; }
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
