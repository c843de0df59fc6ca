# Library: the files that `copy` names. Git expands the patterns, and never follows a link to a directory.
: "${clone?}"
. ./clone.sh

unsearched() { case $1 in *node_modules*) echo .git ;; *) echo node_modules ;; esac; }
# $1 is the function that runs git in the place to look.
list_copies() { "$1" ls-files -z --others --exclude="$(unsearched "$2")" -- ":(glob)$2"; }
copies_stamp() {
  place=$1
  shift
  for pattern; do list_copies "$place" "$pattern" | xargs -0 cksum; done 2>/dev/null | cksum
}
# Arguments: the worktree, the file of ignore rules to add to or nothing, then the patterns.
copy_files() {
  copy_each=$(cat ./copy-each.sh)
  into=$1 exclude=$2
  shift 2
  for pattern; do
    copied=$(list_copies at_clone "$pattern" | xargs -0 /bin/sh -c "$copy_each" sh "$clone" "$into" "$exclude") || return
    say "${copied:-warning $pattern was not copied: no untracked file in $clone matches it}"
  done
}
