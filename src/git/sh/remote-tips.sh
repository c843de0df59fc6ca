# Asks the remote itself: a remote-tracking ref outlives a branch that was deleted unmerged.
: "${remote?}" "${branch?}"
. ./clone.sh

heads=$(at_clone ls-remote --heads -- "$remote") || exit
say "$heads" | while read -r id name; do
  [ "$name" = "refs/heads/$branch" ] && fetch_objects "$remote" "$name"
  say "$id"
done
