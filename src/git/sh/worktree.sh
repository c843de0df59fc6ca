# Library: a run's folder, and git's record of it.
: "${run?}" "${worktree?}" "${ref?}" "${common?}" "${admin?}" "${store?}" "${pointer?}"
. ./clone.sh
. ../../os/sh/delete.sh

in_worktree() { git --git-dir="$admin" --work-tree="$worktree" "$@"; }
is_id() { case $1 in *[!0-9a-f]*) return 1 ;; esac; [ ${#1} -ge 40 ]; }
has_store() { [ -s "$pointer" ] && [ -d "$store/objects" ]; }

# Sets `state`: empty, making, remaking or whole; it is appended, so that no kill leaves it blank.
# Sets `folder`: none, ours or foreign.
inspect() {
  state='' link='' folder=foreign
  [ -f "$admin/crew-state" ] && while read -r line; do state=$line; done <"$admin/crew-state"
  [ -f "$worktree/.git" ] && read -r link <"$worktree/.git"
  if [ -L "$worktree" ]; then return
  elif [ ! -e "$worktree" ]; then folder=none
  elif [ -n "$state" ] && [ "${link##*/worktrees/}" = "crew-$run" ]; then folder=ours
  elif [ -d "$worktree" ]; then
    case $(ls -A "$worktree" || echo unreadable) in
      '') folder=none ;;
      .git) [ -f "$worktree/.git" ] && [ -z "$link" ] && folder=none ;;
    esac
  fi
}
# Sets `moved` to the folder that git's record names, if the worktree is there.
was_moved() {
  [ -s "$admin/gitdir" ] && read -r moved <"$admin/gitdir" || return
  case $moved in /*) ;; *) moved=$admin/$moved ;; esac
  [ -s "$moved" ] && read -r link <"$moved" && [ "${link##*/worktrees/}" = "crew-$run" ] &&
    moved=$(cd -P "${moved%/.git}" && pwd)
}
refuse_if_moved() {
  [ "$folder" != none ] || ! was_moved || refuse "The worktree was moved to $moved" "Move it back to $worktree with git worktree move."
}
empty_folder() {
  for entry in "$worktree"/* "$worktree"/.[!.]* "$worktree"/..?*; do
    [ "$entry" = "$worktree/.git" ] || delete "$entry" || return
  done
}

# Writes the record in the state $1, in the format of gitrepository-layout(5), and enters the folder. `git worktree add`
# fails when it meets another's half-written record, picks the record's name itself and leaves no proof of whose a
# half-made folder is. Git overlooks a record until it has `gitdir`, which therefore comes last.
register() {
  say "$1" >>"$admin/crew-state" && say "gitdir: $admin" >"$worktree/.git" && say ../.. >"$admin/commondir" || return
  if [ -d "$common/reftable" ]; then
    mkdir -p "$admin/reftable" "$admin/refs" && say "ref: refs/heads/.invalid" >"$admin/HEAD" &&
      in_worktree symbolic-ref HEAD "$ref"
  else
    say "ref: $ref" >"$admin/HEAD"
  fi && cd -P "$worktree" && say "$PWD/.git" >"$admin/gitdir"
}
