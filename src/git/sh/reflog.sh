# Library. A power cut leaves a file that was just written empty. These mend the git directory $1 from its reflogs.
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
  head="ref: ${name:+refs/heads/}${name:-$3}"
  if [ -d "$1/rebase-merge" ] || { [ -n "$name" ] && [ ! -e "$2/logs/refs/heads/$name" ] && [ "$head" != "ref: $3" ]; }; then
    head=$(last_logged "$1" HEAD) || head="ref: $3"
  fi
  rm -f "$1/HEAD" && echo "$head" >"$1/HEAD"
}
