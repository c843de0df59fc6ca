# Library: an entry's view, a second, read-only copy of its large folders. A person gets links to that, so that nothing
# done outside the sandbox can reach an agent or a gate. Only Linux has views. No file in one is newer than its `viewed`.
. ./outputs.sh
. ../../../os/sh/delete.sh

has_view() { [ -d "$1/view" ] && [ -z "$(find "$1/view" -type f \( -newer "$1/viewed" -o -perm -200 \) -print -quit)" ]; }
list_large() { find "$1/large" -mindepth 1 -type d -printf 'd %P\n' -o -printf '%y%m,%s,%T@ %P\n'; }
# Starts the view of `entry` from that of the entry $1, which it will differ little from. That can go on beside an install.
begin_view() {
  has_view "$1" && cp -al "$1/view" "$entry/view.new" && cp -p "$1/viewed" "$entry" && list_large "$1" >"$entry/view.list" &&
    mv "$entry/view.list" "$entry/view.had"
}
# The paths on the lines of $2 that $1 lacks.
only_in() { awk 'FILENAME == ARGV[1] { had[$0]; next } !($0 in had) { sub(/^[^ ]* /, "./"); print }' "$1" "$2" | tr '\n' '\0'; }
# shellcheck disable=SC2016 # For xargs's shell.
finish_view() (
  cd "$entry" && mv view.had view.old && list_large . >view.list && only_in view.old view.list >view.added &&
    only_in view.list view.old | (cd view.new && xargs -0r rm -rf) &&
    tar -C large -cf - --null --no-recursion -T view.added | tar -C view.new -xpf - && cd view.new &&
    xargs -0r /bin/sh -c 'find "$@" -maxdepth 0 -type f -exec chmod a-w {} + -exec touch -r ../viewed {} +' sh <../view.added
)
copy_view() {
  delete "$entry/view" "$entry/view.new" && cp -a "$entry/large" "$entry/view.new" && true >"$entry/viewed" &&
    find "$entry/view.new" -type f -exec chmod a-w {} + -newer "$entry/viewed" -exec touch -r "$entry/ready" {} +
}
make_view() {
  has_view "$entry" && return
  take_turn view && has_view "$entry" && return
  { [ -f "$entry/view.had" ] && finish_view; } || copy_view && mv "$entry/view.new" "$entry/view"
}
