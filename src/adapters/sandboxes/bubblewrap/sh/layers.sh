# Puts bubblewrap's options for a run's layers before the arguments. Each folder of `layers` has a shared `lower`, an
# `upper` for the run's changes, and perhaps a `middle` of files made for the run. `cache` is where the caches show.
: "${layers?}" "${worktree?}" "${writable?}" "${cache?}"

# A folder that has moved is still covered, or its links could be written. One that a person has replaced is theirs.
find_place() {
  IFS= read -r place <"$layer/place" && above=$place || return
  while [ "$above" != . ] && [ ! -L "$worktree/$above" ]; do above=${above%/*}; done
  [ "$above" = . ] && [ -f "$worktree/$place/.crew-shared-${layer##*/}" ] && return
  place=$(cd "$worktree" && command -p find . -type d ! -perm -500 -exec chmod u+rx {} \; -o -name ".crew-shared-${layer##*/}" -print -quit)
  place=${place%/*}
  [ -n "$place" ]
} 2>/dev/null

if [ -n "$cache" ]; then
  [ -d "$layers/cache/upper" ] || command -p mkdir -p "$layers/cache/upper"
  [ -d "$layers/cache/lower" ] || set -- --bind "$layers/cache/upper" "$cache" "$@"
fi
for layer in "$layers"/*; do
  if [ ! -d "$layer/lower" ] || [ ! -d "$layer/upper" ]; then continue; fi
  if [ "$layer" = "$layers/cache" ]; then target=$cache; elif find_place; then target=$worktree/$place; else target=''; fi
  [ -n "$target" ] || continue
  if [ -n "$writable" ] || [ "$target" = "$cache" ]; then
    command -p mkdir -p "$layer/work/$$" || exit 126
    set -- --overlay "$layer/upper" "$layer/work/$$" "$target" "$@"
  else
    set -- --overlay-src "$layer/upper" --ro-overlay "$target" "$@"
  fi
  [ ! -d "$layer/middle" ] || set -- --overlay-src "$layer/middle" "$@"
  set -- --overlay-src "$layer/lower" "$@"
done
[ -z "$writable" ] || [ ! -d "$layers/bin" ] || set -- --ro-bind "$layers/bin" /run/crew-bin --setenv PATH "/run/crew-bin:$PATH" "$@"
