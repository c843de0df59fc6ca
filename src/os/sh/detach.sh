# Library. Starts its arguments in the background, outside the caller's process group. macOS has no setsid.
detach() {
  if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
  "$@" </dev/null >/dev/null 2>&1 &
}
