# In the sandbox, since the agent may have put links in the store. The arguments are a fallback tip, then names and contents.
: "${ref?}"
. ../reflog.sh

cd "$GIT_DIR" || exit
tip=$1 unpacked=
shift
is_blank packed-refs && unpacked=yes
while [ $# -gt 0 ]; do
  rm -f "$1" && { [ -z "$2" ] || printf '%s\n' "$2" >"$1"; } || exit
  shift 2
done
[ -z "$unpacked" ] || find logs/refs/heads logs/refs/stash -type f 2>/dev/null | while IFS= read -r log; do
  name=${log#logs/}
  [ -e "$name" ] || { mkdir -p "${name%/*}" && true >"$name"; }
done
lost_stashes=
is_blank logs/refs/stash && [ -e refs/stash ] && lost_stashes=yes
find refs objects -type f -size 0 ! -name '*.lock' ! -path 'objects/pack/*' ! -path 'objects/info/*' | while IFS= read -r name; do
  mend_ref . "$name"
done
mend_head . . "$ref" || exit
[ -z "$unpacked" ] && [ -s "$ref" ] || git rev-parse -q --verify "$ref" >/dev/null || [ -z "$tip" ] || git update-ref "$ref" "$tip" || exit
if [ -n "$lost_stashes" ]; then
  # The reflog was the only list of them, so they are known by their shape.
  top=$(git rev-parse -q --verify refs/stash)
  rm -f refs/stash logs/refs/stash
  ids=$(git fsck --connectivity-only --unreachable --no-reflogs 2>/dev/null | sed -n 's/^unreachable commit //p')
  # shellcheck disable=SC2086 # A list of ids.
  [ -z "$ids" ] || ids=$(git rev-list --no-walk --reverse --merges -E --grep='^(WIP on|On) ' $ids) || exit
  for id in $(echo "$ids" | grep -vx "$top") $top; do git stash store -m "$(git log -1 --format=%s "$id")" "$id" || exit; done
fi
[ -s index ] || { rm -f index index.lock && git read-tree HEAD; }
