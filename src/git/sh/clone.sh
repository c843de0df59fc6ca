# Library: git in the user's clone.
: "${clone?}"
. ./git.sh
. ./answer.sh
. ./git-dir.sh

find_git_dir "$clone"
in_clone() { git --git-dir="$git_dir" "$@"; }
at_clone() { git -C "$clone" "$@"; }
tip_of() { in_clone rev-parse -q --verify "$1"; }
is_ancestor() { in_clone merge-base --is-ancestor "$1" "$2"; }
# Fetches the ref $2 of the remote $1. It updates no ref, so it cannot collide with another fetch.
fetch_objects() { at_clone fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune --refmap= -- "$@"; }
refuse_unreadable() {
  refuse "Git cannot read $clone: $(in_clone remote 2>&1 | tr '\n' ' ' | sed 's/ $//')" "Repair the clone, so that git status works there."
}
# Git's exit code is 2 only when it could read the clone and found no remote $1.
need_remote() {
  in_clone remote get-url -- "$1" >/dev/null
  case $? in
    0) ;;
    2) refuse "$clone has no remote named $1" "Add it with git remote add, or set git.remote." ;;
    *) refuse_unreadable ;;
  esac
}
need_clone() {
  [ -f "$git_dir/commondir" ] && refuse "$clone is a linked worktree, not a clone" "Name the clone that it belongs to: git worktree list there shows it first."
  [ -s "$git_dir/HEAD" ] && return
  [ -e "$clone/.git" ] && refuse_unreadable
  [ ! -d "$clone" ] || [ -x "$clone" ] || refuse "$(ls "$clone/.git" 2>&1)" "Give this user access to $clone."
  refuse "There is no git clone at $clone" "Clone the repository there, or correct workspace.projectDir and workspace.knownRepositories."
}
