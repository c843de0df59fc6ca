# Works out what the install left and whether that can move. A file or link that names the spare's path is listed,
# to be given the worktree's. Any other trace of the path cannot be mended, and then only the downloads are kept.
# Nothing here follows a link: the install's scripts are not trusted. The arguments are the `copy` patterns.
: "${path?}" "${commit?}" "${holds?}"
. ./in-spare.sh
. ../../leftovers/sh/listing.sh
. ../../../os/sh/delete.sh

give_way $$
open_spare "$path"
export LC_ALL=C
files=$room/files id=${spare##*/}
newline='
'
must_run_again() { [ "$holds" != whole ] || holds=warm; }
find_in_install() {
  for place in "$files" "$spare/home"/* "$spare/home"/.[!.]*; do
    is_cache "$place" || ! exists "$place" || find "$place" "$@" || return
  done
}
# shellcheck disable=SC2016 # For find's shell.
list_what_names_it() {
  # Python makes these again.
  find_in_install -type f -name '*.pyc' -path '*/__pycache__/*' -exec /bin/sh -c \
    'grep -lF --null -e "$0" -- "$@" | xargs -0 rm -f' "$id" {} + &&
    find_in_install -type f -exec /bin/sh -c 'grep -lF -e "$0" -- "$@"; [ $? -lt 2 ]' "$id" {} + >"$spare/naming-files" &&
    find_in_install -type l -lname "*$id*" >"$spare/naming-links"
}
# Links that climb out of the tree, by up to twelve levels, and so lead elsewhere once it has moved.
links_out() {
  up='' down=./
  while [ ${#up} -lt 36 ]; do up=../$up down="$down*/"; set -- "$@" ${1:+-o} -lname "$up*" ! -path "$down*"; done
  cd "$files" && find . -type l \( "$@" \) -print
}
can_move() {
  [ -z "$(links_out)" ] && list_what_names_it || return
  [ -s "$spare/naming-files" ] || [ -s "$spare/naming-links" ] || return 0
  is_plain_path "$files" || return
  while IFS= read -r file; do
    # shellcheck disable=SC2094 # It is only read.
    tr -d '\0' <"$file" | cmp -s - "$file" && [ -w "${file%/*}" ] || return
    ! sed "s|$files||g" "$file" | grep -qF -e "$id" || return
  done <"$spare/naming-files"
  while IFS= read -r link; do
    case $(readlink "$link") in "$files" | "$files"/*) ;; *) return 1 ;; esac
  done <"$spare/naming-links"
}

if [ -d "$spare/git" ]; then
  [ -z "$(find "$files" "$spare/home" -name "*$newline*")" ] || refuse "The install made a file with a newline in its name"
  [ "$(git_stamp)" = "$(cat "$spare/git-stamp")" ] || must_run_again
  # Yarn's Plug'n'Play finds its cache by a relative path.
  if [ -e "$files/.pnp.cjs" ] || [ -e "$files/.pnp.js" ]; then must_run_again; fi
  delete "$files/.git" "$spare/git" "$spare/control" || exit
  in_spare update-index -q --refresh >/dev/null
  in_spare diff-files --quiet || must_run_again
  in_spare read-tree --reset -u "$commit" || exit
  [ "$(own_copies_stamp "$@")" = "$(cat "$spare/copies-stamp")" ] || holds=checkout
  for pattern; do in_spare clean -fxq -e "$(unsearched "$pattern")" -- ":(glob)$pattern" || exit; done
  in_spare ls-files -z --others --directory | tr '\0' '\n' >"$spare/outputs"
  if [ "$holds" = checkout ] || ! can_move; then
    holds=checkout
    strip_install && delete "$room/stripped" "$spare/stripped" || exit
  else
    (cd "$files" && list_tree spare) | gzip -1 >"$spare/installs"
  fi
fi
# Git reads again every file that is as new as its index, and the launch should not have to.
sleep 1
in_spare update-index -q --refresh --force-write-index >/dev/null || exit
if [ "$room" = "$spare" ]; then set -- "$spare"; else set -- "$spare" "$room"; fi
kilobytes=$(du -sk "$@" | awk '{ sum += $1 } END { print sum }')
{ say "$commit $holds $kilobytes" && cat "$spare/stamps"; } >"$spare/almost" && mv "$spare/almost" "$spare/ready" || exit
say "kilobytes $kilobytes"
