# Library: gives an `entry` to the worktree, in the `way` of way.sh or else by `moves`.
: "${worktree?}" "${run?}" "${admin?}" "${control?}" "${home?}" "${layers?}" "${temporary?}" "${has_cache?}"
. ./view.sh
. ../../../git/leftovers/sh/listing.sh
. ../../../os/sh/delete.sh

way=copies overlays='' made_as='' crowded=''
use() { mkdir -p "$layers/$1" && ln -sfn "$2/" "$layers/$1/lower"; }
# What the folder $1 holds, into $2. With `crowded`, what is there already stays, which some cp's report as a failure.
copy_tree() {
  [ -d "$1" ] || return 0
  case $way in clones) how=--reflink=auto; [ ! -d /System/Library ] || how=-c ;; moves) how=-l ;; *) how=-p ;; esac
  cp -a "${3:-$how}" ${crowded:+-n} "$1/." "$2" || [ -n "$crowded" ]
}
# Under an overlay the caches cost nothing. A real copy leaves out what only an install reads, unless $1 says one follows.
lend_cache() {
  [ -n "$has_cache" ] && [ -d "$shelf/cache" ] && [ ! -f "$layers/cache/lent" ] && true >"$layers/cache/lent" || return 0
  if [ -n "$overlays" ]; then use cache "$shelf/cache"; return; fi
  for part in "$shelf/cache"/*/; do
    part=${part%/}
    case $way-$1-${part##*/} in copies--npm | copies--pnpm-store | copies--yarn-1 | copies--bun | copies--uv | copies--pip) continue ;; esac
    [ ! -d "$part" ] || copy_tree "$part" "$layers/cache/upper/${part##*/}"
  done
  return 0
}

# A mark in the folder names its layer. No sandbox sees the mark, so an agent can neither forge nor remove it.
add_layers() {
  if [ -z "$temporary" ]; then make_view && end_turn && copy_tree "$entry/view" "$worktree" -l || return; fi
  while IFS= read -r line; do
    [ "${line%% *}" = large ] || continue
    path=${line#* } layer=$(od -An -N8 -tx8 /dev/urandom)
    layer=${layer##* }
    mkdir -p "$layers/$layer/upper" "$worktree/$path" && use "$layer" "$entry/large/$path" &&
      say "$path" >"$layers/$layer/place" && say "$explanation" >"$worktree/$path/.crew-shared-$layer" &&
      touch -r "$entry/ready" "$worktree/$path/.crew-shared-$layer" || return
    [ ! -d "$layers/named/large/$path" ] || ln -s "$layers/named/large/$path" "$layers/$layer/middle" || return
  done <"$entry/outputs"
  rm_script=$(cat ./rm.sh)
  mkdir -p "$layers/bin" && say "#!/bin/sh$newline$rm_script" >"$layers/bin/rm" && chmod +x "$layers/bin/rm"
}
explanation='This folder holds read-only links to a shared install. The agent has a layer of its own over it.
To get a copy that you can change, and that the agent then uses too, delete the folder and install again.'

give_named() {
  [ -d "$entry/$1-named" ] || return 0
  named=$layers/named/$1 script=$(rename_script "$made_as" "$run")
  mkdir -p "$layers/named" && cp -a "$entry/$1-named" "$named" || return
  if [ -d /System/Library ]; then LC_ALL=C find "$named" -type f -exec sed -i '' "$script" {} +
  else LC_ALL=C find "$named" -type f -exec sed -i "$script" {} +; fi || return
  find "$named" -type l | while IFS= read -r link; do ln -sfn "$(readlink "$link" | sed "$script")" "$link" || exit; done &&
    find "$named" ! -type d -exec touch -h -r "$entry/ready" {} + && copy_tree "$named" "$worktree"
}
# For cleanup. $1 is `before` or `after`. What a person writes meanwhile is newer than the entry, so it is left out.
note_given() (
  [ -z "$temporary" ] && cd "$worktree" || exit 0
  moment=$1
  set --
  while IFS= read -r line; do ! exists "${line#* }" || set -- "$@" "${line#* }"; done <"$entry/outputs"
  [ $# = 0 ] || [ "$moment" = before ] || set -- "$@" ! -newer "$entry/ready"
  { echo start//; [ $# = 0 ] || list_files "$@" ! -type d; echo "$moment//"; } | gzip -1 >>"$control/installs"
)
has_link_above() {
  above=${1%/*}
  while [ "$above" != . ]; do [ ! -L "$worktree/$above" ] || return 0; above=${above%/*}; done
  return 1
}
# $1 names the trees to give.
give() {
  crowded=''
  case $1 in *rest) while IFS= read -r path; do
    has_link_above "$path" && continue
    # shellcheck disable=SC3013 # Every sh has -nt.
    if [ "$worktree/$path" -nt "$admin/crew-state" ]; then crowded=yes; else rm -f "$worktree/$path" 2>/dev/null; fi
  done <"$entry/replaced" ;; esac
  while IFS= read -r line; do ! exists "$worktree/${line#* }" || crowded=yes; done <"$entry/outputs"
  note_given before
  for tree in $1; do
    give_named "$tree" || return
    if [ "$tree-$way" != large-links ]; then copy_tree "$entry/$tree" "$worktree"
    elif grep -q '^large ' "$entry/outputs"; then add_layers; fi || return
  done
  note_given after
  crowded='' && copy_tree "$entry/home" "$home"
}
