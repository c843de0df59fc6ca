# Removes what no run uses from the shared stores, the longest unused first, until they are within `limit` kilobytes.
# Answers `freed <kilobytes> <path>` and `kept <kilobytes> <path>`. A shelf has one clone's installs and their caches.
# A run or an install says what it uses by a link named `lower`, which it makes before it looks whether that is ready.
: "${installs?}" "${work?}" "${limit?}" "${dry_run?}" "${idle?}"
. ../../../os/sh/delete.sh

[ -z "$idle" ] || give_way $$
cd "$installs" 2>/dev/null || exit 0
# shellcheck disable=SC2010 # One process reads all the links.
is_used() { ls -l "$work"/*/layers/*/lower 2>/dev/null | grep -qF -e "/installs/$1/"; }
size_of() {
  [ -d "$1" ] || { size=0; return; }
  [ -s "$1.size" ] && read -r size <"$1.size" && return
  size=$(du -sk "$1" | cut -f1)
  [ "${1##*/}" != cache ] && [ ! -f "$1/ready" ] || echo "$size" >"$1.size"
}
take() {
  [ -n "$dry_run" ] || { mv "$1" ".trash-$$" && rm -f "$1.size" && delete ".trash-$$"; } || return
  total=$((total - size))
  echo "freed $size $installs/$1"
}
take_install() {
  ! is_used "$1" || return
  [ -n "$dry_run" ] || [ ! -f "$1/ready" ] || mv "$1/ready" "$1/going" || return
  if ! is_used "$1"; then take "$1"; else mv "$1/going" "$1/ready"; return 1; fi
}

total=0 left=' '
find . -maxdepth 1 -name '.trash-*' -cmin +10 | while read -r old; do delete "$old"; done
for part in */*/; do size_of "${part%/}"; total=$((total + size)); done
# shellcheck disable=SC2045 # The names are digests.
for part in $(ls -dtr -- */*/ 2>/dev/null); do
  part=${part%/}
  [ "${part##*/}" != cache ] || continue
  size_of "$part"
  { [ "$total" -gt "$limit" ] || [ ! -f "$part/ready" ]; } && take_install "$part" && continue
  left="$left${part%/*} "
  echo "kept $size $installs/$part"
done
# An install may need its shelf's caches, so those go last.
# shellcheck disable=SC2045 # The names are digests.
for shelf in $(ls -dtr -- */ 2>/dev/null); do
  shelf=${shelf%/}
  size_of "$shelf/cache"
  case $left in *" $shelf "*) ;; *) [ "$total" -gt "$limit" ] && ! is_used "$shelf" && take "$shelf" && continue ;; esac
  echo "kept $size $installs/$shelf/cache"
done
[ -n "$dry_run" ] || if [ "$limit" -ge 0 ] && [ "$total" -gt "$limit" ]; then true >full; else rm -f full; fi
