# Library. `bring_layers` copies what the agent changed or added in the shared folders from its layers into the worktree,
# the current directory, where cleanup finds it like any other file. It follows no link there, and is safe to repeat.
: "${layers?}"

# Run in a layer, with its folder in the worktree as $0. Anything of a person's that is in the way gets another name.
# shellcheck disable=SC2016 # For find's shell.
make_room='for path; do
  there=$0/$path
  if [ -d "$path" ] && [ ! -L "$path" ]; then
    [ ! -L "$there" ] && { [ -d "$there" ] || [ ! -e "$there" ]; } && continue
  elif [ ! -L "$there" ] && [ ! -d "$there" ]; then
    [ ! "$there" -nt ../place ] || cmp -s "$path" "$there" && continue
  fi
  if [ -L "$there" ]; then rm "$there"; else mv "$there" "$there.outside-$$"; fi || exit
done'
bring_layers() {
  for layer in "$layers"/*; do
    [ -s "$layer/place" ] || continue
    IFS= read -r place <"$layer/place"
    since=$layers/installed
    [ -f "$since" ] || since=$layer/place
    find "$layer/upper" -type d ! -perm -500 -exec chmod u+rx {} \;
    [ -n "$(find "$layer/upper" \( -type f -o -type l \) -cnewer "$since" -print -quit)" ] || continue
    marker=$(find . -name ".crew-shared-${layer##*/}" -print -quit)
    [ -z "$marker" ] || place=${marker%/*}
    [ "$(realpath -m "$place")" = "$(pwd -P)/${place#./}" ] && mkdir -p "$place" 2>/dev/null || place=.crew-layer-${layer##*/}
    (
      mkdir -p "$place" && into=$PWD/$place && cd "$layer/upper" &&
        find . -mindepth 1 \( -type d -o \( -type f -o -type l \) -cnewer "$since" \) -exec /bin/sh -c "$make_room" "$into" {} + &&
        find . \( -type f -o -type l \) -cnewer "$since" -exec cp -a --parents --remove-destination -t "$into" {} +
    ) || return
  done
}
