# Prints what survey.ts reads, in sections. The arguments are paths; `searched` has a directory of programs on each line.
: "${is_root?}" "${searched?}" "${section?}"

# The slowest search runs beside the rest, and `cat` puts its answer in place.
if [ -n "$is_root" ]; then exec find /etc -xdev ! -type l ! -perm -o=r -prune -print; fi | {
  next() { printf %s "$section"; }
  command -v bwrap; next
  command -v socat; next
  bwrap --help; next
  /usr/bin/env --default-signal=INT true && echo yes; next
  for path; do shift; [ -e "$path" ] && set -- "$@" "$path"; done
  printf '%s\n' "$@"; next
  realpath "$@"; next
  set -f
  IFS='
'
  # shellcheck disable=SC2086 # Split only at newlines.
  [ -z "$searched" ] || find -H $searched -maxdepth 1 -type l ! -xtype d -printf '%h\t%l\n' -exec realpath -e {} +; next
  cat; next
  git config --system --includes -z --list; git config --global --includes -z --list
}
