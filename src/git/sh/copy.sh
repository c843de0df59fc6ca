# Library: the files that `copy` names. Git expands the patterns, and never follows a link to a directory.
: "${clone?}"
. ./originals.sh

unsearched() { case $1 in *node_modules*) echo .git ;; *) echo node_modules ;; esac; }
list_copies() { git -C "$originals" ls-files -z --others --exclude="$(unsearched "$1")" -- ":(glob)$1"; }
copies_stamp() (
  find_originals && cd "$originals" || exit
  for pattern; do list_copies "$pattern" | xargs -0 cksum; done 2>/dev/null | cksum
)
# Arguments: the worktree, the file of ignore rules to add to or nothing, then the patterns.
copy_files() {
  copy_each=$(cat ./copy-each.sh)
  into=$1 exclude=$2
  shift 2
  [ $# = 0 ] || find_originals
  for pattern; do
    copied=$(list_copies "$pattern" | xargs -0 /bin/sh -c "$copy_each" sh "$originals" "$into" "$exclude") || return
    say "${copied:-warning $pattern was not copied: no untracked file in $originals matches it}"
  done
}
