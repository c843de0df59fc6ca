# Library. `list_files <find arguments>` prints `<mode> <size> <links> <inode> <mtime>|<ctime>| ./<path>//` for each
# match. No path holds two slashes, so any name can be read back. GNU find needs no other process; BSD's needs `stat`.
# `list_tree <word>` does so for all of the current directory, between `start//` and, if nothing failed, `<word>//`.
list_files() {
  if find / -prune -printf '' 2>/dev/null; then find "$@" -printf '%M %s %n %i %T@|%C@| %p//\n'
  elif stat -c %i / >/dev/null 2>&1; then find "$@" -exec stat -c '%A %s %h %i %y|%z| %n//' {} +
  else find "$@" -exec stat -f '%Sp %z %l %i %Fm|%Fc| %N//' {} +; fi
}
list_tree() { echo start//; list_files . -path ./.git -prune -o ! -type d && echo "$1//"; }
