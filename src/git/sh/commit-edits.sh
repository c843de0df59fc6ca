# Library. Commits the trees $2 (staged) and $3 (the files) on top of $1. Commits made from the same files get the
# same id, so that saving twice saves once.
commit_edits() (
  date=$(git log -1 --no-show-signature --format='@%ct +0000' "$1" -- 2>/dev/null)
  export GIT_AUTHOR_NAME=crew GIT_AUTHOR_EMAIL=crew@localhost GIT_AUTHOR_DATE="$date"
  export GIT_COMMITTER_NAME=crew GIT_COMMITTER_EMAIL=crew@localhost GIT_COMMITTER_DATE="$date"
  index=$(git commit-tree --no-gpg-sign -m "Staged edits" -p "$1" "$2") &&
    git commit-tree --no-gpg-sign -m "Uncommitted edits and untracked files" -p "$1" -p "$index" "$3"
)
