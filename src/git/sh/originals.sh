# Library. Sets `originals` to the folder that holds the user's untracked files. A bare clone has none of its own, so
# it is the worktree of its default branch, or else the first other that a person made.
: "${clone?}"
. ./clone.sh

# shellcheck disable=SC2034 # For the caller.
find_originals() {
  originals=$clone
  [ "$git_dir" = "$clone/.git" ] && [ -f "$git_dir/index" ] && return
  bare_head='' chosen=''
  read -r bare_head <"$git_dir/HEAD"
  for record in "$git_dir"/worktrees/*; do
    if [ -e "$record/crew-state" ] || [ ! -s "$record/gitdir" ]; then continue; fi
    read -r its_link <"$record/gitdir"
    read -r its_head <"$record/HEAD"
    case $its_link in /*) ;; *) its_link=$record/$its_link ;; esac
    [ -f "$its_link" ] && { [ -z "$chosen" ] || [ "$its_head" = "$bare_head" ]; } && chosen=${its_link%/.git}
  done
  [ -z "$chosen" ] || [ "$(in_clone rev-parse --is-bare-repository)" = false ] || originals=$chosen
}
