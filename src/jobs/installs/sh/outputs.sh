# Library: takes what an install made out of the folder that it ran in. Nothing here follows a link, or runs git there.
# An `entry` gets it as trees whose paths are the worktree's: dependency folders in `large` and `small`, and all else in
# `rest`. `outputs` lists them, `replaced` lists the files that it changed or deleted, and `made` the files of `rest`.
: "${stage_name?}" "${dependencies?}" "${shelf?}"
. ../../../git/sh/answer.sh

entry=''
newline='
'
exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_dependency() { case " $dependencies .yarn .pnp.cjs .pnp.loader.mjs " in *" ${1##*/} "*) ;; *) return 1 ;; esac; }
list_paths() { (cd "$1" && find . -path ./.git -prune -o -print); }
note_paths() { list_paths "$1" >"$entry/before"; }
move_to() { mkdir -p "$entry/$1/${2%/*}" && mv "$2" "$entry/$1/$2"; }
take_outputs() (
  cd "$1" && mkdir -p "$entry/large" "$entry/small" "$entry/rest" || exit
  [ -z "$(find . -name "*$newline*" -cnewer "$entry/before")" ] || exit
  list_paths . | awk -v gone="$entry/replaced" 'NR == FNR { old[$0] = 1; next }
    $0 in old { old[$0] = 2; next }
    { parent = $0; sub(/\/[^\/]*$/, "", parent); if (parent in old) print }
    END { printf "" >gone; for (path in old) if (old[path] == 1) print path >gone }' "$entry/before" - >"$entry/new" || exit
  while IFS= read -r path; do
    tree=rest
    if is_dependency "$path"; then
      tree=small
      case " $dependencies " in *" ${path##*/} "*) [ -L "$path" ] || [ ! -d "$path" ] || [ "$(du -sk "$path" | cut -f1)" -lt 1024 ] || tree=large ;; esac
    fi
    move_to "$tree" "$path" && say "$tree $path" || exit
  done <"$entry/new" >"$entry/outputs"
  find . -path ./.git -prune -o ! -type d -cnewer "$entry/before" -print >"$entry/new" || exit
  while IFS= read -r path; do move_to rest "$path" && say "$path" || exit; done <"$entry/new" >>"$entry/replaced"
  cd "$entry/rest" && find . ! -type d >"$entry/made" && rm "$entry/before" "$entry/new"
)

# Shims, virtual environments and links name the folder that they were made in. A stage differs from a worktree only by
# its name, so such files move to `<tree>-named`, to be given each run's name. Fails at a trace that cannot be mended.
mark=${stage_name##*+}
rename_script() { say "s|$1|$2|g; s|$(say "$1" | sed 's/+/%2[Bb]/g')|$2|g"; }
set_named_apart() (
  cd "$entry/$1" || exit
  export LC_ALL=C
  list=$entry/$1.list
  [ -z "$(find . -name "*$mark*")" ] || exit
  { grep -rlF -e "$mark" -e "/installs/${shelf##*/}/" . || [ $? = 1 ]; } >"$list" || exit
  # Python makes its compiled files again, and nothing reads a native build's intermediate ones.
  grep '/__pycache__/.*\.pyc$' "$list" | tr '\n' '\0' | xargs -0 rm -f
  grep -vE '/__pycache__/.*\.pyc$|\.[oa]$' "$list" >"$list.files"
  find . -type l -lname "*$mark*" >"$list"
  if [ -s "$list" ] || [ -s "$list.files" ]; then
    { tr '\n' '\0' <"$list.files" | xargs -0 cat /dev/null && tr '\n' '\0' <"$list" | xargs -0 ls -dl .; } >"$list.text" &&
      [ "$(tr -cd '\0' <"$list.text" | wc -c)" -eq 0 ] || exit
    ! sed "$(rename_script "$stage_name" '')" "$list.text" | grep -qF -e "$mark" -e "/installs/${shelf##*/}/" || exit
    cat "$list.files" >>"$list" && mkdir "../$1-named" && tr '\n' '\0' <"$list" >"$list.text" &&
      COPYFILE_DISABLE=1 tar -cf - --null -T "$list.text" | tar -xpf - -C "../$1-named" && xargs -0 rm <"$list.text" || exit
  fi
  rm -f "$list" "$list".*
)
# The sandbox leaves its settings and the empty ends of its mounts in a HOME.
take_home() {
  mv "$1" "$entry/home" && rm -f "$entry/home/.npmrc" && find "$entry/home" -empty -delete || return
  [ ! -d "$entry/home" ] || { ! grep -rqF -e "$mark" "$entry/home" && [ -z "$(find "$entry/home" -name "*$mark*" -o -lname "*$mark*")" ]; }
}
