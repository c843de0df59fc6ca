# Library. `sync_store` compares the person's tip and the agent's with the last that both had. It needs the lock.
# It sets `person`, `synced` and `base_known`: the branch's tip, that last commit, and the base as crew last saw it.
: "${ref?}" "${admin?}" "${store?}" "${control?}" "${marks?}" "${diverged?}"
. ./worktree.sh
. ./confined.sh
. ./outside-moves.sh
. ./person.sh

keep_outside_commits() {
  outside_moves "$ref" "$(has_store && echo yes)" | while read -r moved_to _; do
    [ -n "$(in_clone rev-list -1 --cherry-pick --right-only "$ref...$moved_to" --not ${base_known:+"$base_known"} --)" ] || continue
    in_clone update-ref "${diverged%/*}/commits-$(printf %.12s "$moved_to")" "$moved_to" || exit
    say "work commits $moved_to"
  done
}
sync_store() { exchange_tips && keep_outside_commits; }
settle() {
  { [ -z "$2" ] || say "$2"; say "update $marks/synced $1"; } |
    in_clone update-ref --create-reflog -m "crew: the agent's commits" --stdin || return
  [ -z "$noted$kept" ] || printf 'delete %s\n' "$marks/diverged" "$diverged" | in_clone update-ref --stdin
}
take_agent_tip() {
  if [ "$(git --git-dir="$admin" symbolic-ref -q HEAD 2>/dev/null)" = "$ref" ]; then
    in_worktree read-tree -m -i "$person" "$agent" 2>/dev/null || in_worktree read-tree "$agent" || return
  fi
  settle "$agent" "update $ref $agent $person" && person=$agent
}
give_person_tip() {
  deliver=$(cat ./confined/deliver.sh)
  [ -n "$rebasing" ] || { confined "$deliver" "$agent" "$person" && settle "$person"; }
}
exchange_tips() {
  person='' synced='' noted='' kept='' followed='' base_known='' base_now=''
  [ -f "$control/base" ] && read -r followed <"$control/base"
  tips=$(in_clone for-each-ref --format='%(objectname) %(refname)' "$ref" "$marks" "$diverged" ${followed:+"$followed"}) || return
  while read -r id name; do
    case $name in
      "$ref") person=$id ;;
      "$marks/synced") synced=$id ;;
      "$marks/diverged") noted=$id ;;
      "$marks/base") base_known=$id ;;
      "$diverged") kept=$id ;;
      "$followed") base_now=$id ;;
    esac
  done <<END
$tips
END
  has_store || return 0
  [ "$base_now" = "$base_known" ] && base_now=
  find_tip=$(cat ./confined/find-tip.sh)
  found=$(confined "$find_tip" "$followed" "$base_now") || return
  [ -z "$base_now" ] || in_clone update-ref --create-reflog "$marks/base" "$base_now"
  agent=${found% rebasing} rebasing=
  [ "$agent" = "$found" ] || rebasing=yes
  [ "$agent" = none ] && return
  is_id "$agent" || { say "the git store $store is damaged" >&2; return 1; }
  [ "$agent" = "$synced" ] || [ "$agent" = "$person" ] || [ "$agent" = "$noted" ] || import_objects "$agent" || return

  if [ -z "$person" ] && is_renamed; then refuse "The branch ${ref#refs/heads/} was renamed just now" "Try again."
  elif [ -z "$person" ]; then settle "$agent" "create $ref $agent" && person=$agent
  elif [ "$agent" = "$person" ]; then { [ "$agent" = "$synced" ] && [ -z "$noted$kept" ]; } || settle "$agent"
  elif [ "$agent" = "$synced" ]; then give_person_tip
  elif [ "$person" = "$synced" ] && ! is_underway; then take_agent_tip
  elif is_ancestor "$agent" "$person"; then give_person_tip
  elif is_ancestor "$person" "$agent" && ! is_ancestor "$person" "${synced:-$agent}"; then take_agent_tip
  # Deleting the ref is how a person says that their own tip stands.
  elif [ "$noted" = "$agent" ] && [ -z "$kept" ]; then give_person_tip
  else
    printf "update %s $agent\n" "$diverged" "$marks/diverged" | in_clone update-ref --stdin && say "diverged $diverged"
  fi
}
