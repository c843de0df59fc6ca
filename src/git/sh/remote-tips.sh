# Asks the remotes themselves: a remote-tracking ref outlives a branch that was deleted unmerged.
: "${remote?}" "${branch?}" "${remote_branch?}"
. ./push-remote.sh

list_tips() {
  heads=$(at_clone ls-remote --heads -- "$1") || return
  say "$heads" | while read -r id name; do
    [ "$name" = "refs/heads/$remote_branch" ] && fetch_objects "$1" "$name"
    say "$id"
  done
}
list_tips "$remote" || exit
# A fork that does not answer has nothing.
(find_push_remote >/dev/null && [ "$push_source" != "$remote" ] && list_tips "$push_source") || true
