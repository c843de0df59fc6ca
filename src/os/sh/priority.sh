# Library. Leaves the process $1, and all that it starts, only what nothing else wants.
give_way() {
  { renice -n 19 -p "$1"; ionice -c 3 -p "$1" || taskpolicy -b -p "$1"; } >/dev/null 2>&1
  return 0
}
