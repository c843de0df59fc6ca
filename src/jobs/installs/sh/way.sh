# Library: how files get from the shared stores to a worktree on this machine.
: "${installs?}" "${beside?}" "${can_mount?}"
. ../../../os/sh/delete.sh

# Links and clones need the worktrees' file system, so where the state directory is on another, `installs` is a link.
open_stores() {
  [ ! -d "$installs" ] || return 0
  (umask 077; mkdir -p "${installs%/*}") && true >"$installs.$$" || return
  if [ ! -L "$installs" ] && ln "$installs.$$" "$beside.$$"; then mkdir -m 700 "$installs"
  else mkdir -m 700 "$beside"; ln -sn "$beside" "$installs"; fi 2>/dev/null
  rm -f "$installs.$$" "$beside.$$"
  [ -d "$installs" ]
}
# Sets `way` to clones, links or copies, and `overlays` if a sandbox can have them. Tries both, in the folders $1, among
# the runs' working files, and $2, among the stores. Two sandboxes of a run share one layer, which a kernel may refuse.
find_way() {
  way=copies overlays=''
  mkdir -p "$1/upper" "$1/work" "$1/second" "$2/lower/folder" "$2/other" && echo x >"$2/file" || return
  [ -n "$can_mount" ] && bwrap --unshare-user --ro-bind / / --overlay-src "$2/lower" --overlay "$1/upper" "$1/second" "$2/other" \
    --overlay-src "$2/lower" --overlay "$1/upper" "$1/work" "$2/lower" --chdir "$2/lower" \
    /bin/sh -c 'rmdir folder && mkdir folder' && overlays=yes
  if [ "$(uname)" = Darwin ]; then df -T apfs "$2" | grep -q '^/' && cp -c "$2/file" "$2/clone"
  else cp --reflink=always "$2/file" "$2/clone"; fi && way=clones
  [ "$way" = copies ] && [ -n "$overlays" ] && ln "$2/file" "$2/link" && way=links
  delete "$1" "$2"
} 2>/dev/null
