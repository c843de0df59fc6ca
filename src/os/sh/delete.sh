# Library: deletes its arguments, also where permissions have been taken off.
. ./priority.sh

# Only directories are made writable: files may be hard links.
delete() { rm -rf "$@" 2>/dev/null || { find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null; rm -rf "$@"; }; }
delete_later() {
  (trap - EXIT; trap '' HUP; give_way "$(exec /bin/sh -c 'echo $PPID')"; delete "$@") </dev/null >/dev/null 2>&1 &
}
