# The arguments are programs, `--`, then patterns. Prints four NUL-ended fields for each find: its kind, its path, its
# real path and, for a link, its text.
found() { printf '%s\0%s\0%s\0%s\0' "$1" "$2" "$(if [ -L "$2" ]; then realpath "$2"; else printf %s "$2"; fi)" "$3"; }
while [ "$1" != -- ]; do
  path=$(command -v "$1") && case $path in /*) found program "$path" ;; esac
  shift
done
shift
IFS='
'
for pattern; do
  for path in "${pattern%/*}"/${pattern##*/}; do
    if [ -f "$path" ]; then found file "$path"
    elif [ -d "$path" ]; then
      found directory "$path"
      # shellcheck disable=SC2044 # Split only at newlines.
      for link in $(find "$path/" -maxdepth 3 -name node_modules -prune -o -type l -print); do
        [ -e "$link" ] && found link "$(cd "${link%/*}" && pwd -P)/${link##*/}" "$(readlink "$link")"
      done
    fi
  done
done
exit 0
