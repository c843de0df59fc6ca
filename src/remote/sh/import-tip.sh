# Arguments are commits that the clone must have. Answers `send` when the person's commits should go to the agent.
: "${marks?}" "${diverged?}" "${tip?}" "${base?}" "${diverged_there?}" "${refused?}"
. ./local-branch.sh
in_clone rev-list --quiet --objects "$@" --not --all -- 2>/dev/null || fetch "$@" || exit
in_clone update-ref "$marks/tip" "$tip" || exit
fetch_lfs "$tip"
person=$(tip_of "$ref") agreed=$(tip_of "$marks/agreed")
settle() {
  printf '%s\n' "$@" "update $marks/agreed $tip" "delete $marks/noted" "delete $diverged" |
    in_clone update-ref -m "crew: the agent's commits" --stdin
}
diverge() {
  printf "update %s $1\n" "$diverged" "$marks/noted" | in_clone update-ref --stdin && say "diverged $diverged"
}
# A branch that is checked out is not moved under a person's files. It catches up once it is free.
take() { is_checked_out || settle "update $ref $tip $person"; }
if [ -z "$person" ]; then settle "create $ref $tip" "update $marks/made $tip"
elif [ "$person" = "$tip" ]; then settle
elif [ "$person" = "$agreed" ]; then take
elif is_ancestor "$person" "$tip" && { [ -z "$agreed" ] || ! is_ancestor "$person" "$agreed"; }; then take
else
  say "commit $person"
  # Deleting the ref is how a person says that their own tip stands.
  if [ -z "$refused" ] && { [ "$tip" = "${agreed:-$base}" ] || is_ancestor "$tip" "$person" ||
    { [ "$tip" = "$(tip_of "$marks/noted")" ] && ! tip_of "$diverged" >/dev/null; }; }; then
    in_clone push -q --no-verify --no-follow-tags --recurse-submodules=no -- "$url" "+$person:$marks/person" && say "send $person"
  else
    diverge "$tip"
  fi
  exit
fi || exit
say "commit $tip"
[ -z "$diverged_there" ] || diverge "$diverged_there"
