# Library, for inside the sandbox. Writes the text $2 to the file $1 under HOME, unless something else has that place.
place_settings() {
  [ -d "${1%/*}" ] || mkdir -p "${1%/*}"
  if [ -f "$1" ] || [ ! -e "$1" ]; then printf %s "$2" >"$1"; fi
} 2>/dev/null
