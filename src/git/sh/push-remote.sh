# Library. `find_push_remote` sets `push_remote` to the remote that `git push` would take for the branch, and
# `push_source` to where its branches are read: its name, or its address for pushing where that is another.
: "${remote?}" "${branch?}"
. ./clone.sh

# shellcheck disable=SC2034 # For the caller.
find_push_remote() {
  push_remote=$(in_clone config --get-regexp '^(remote\.pushdefault|branch\..*\.(pushremote|remote))$' |
    own=branch.$branch fallback=$remote awk '
      { key = $1; sub(/^[^ ]* /, ""); if ($0 != ".") set[key] = $0 }
      END {
        split(ENVIRON["own"] ".pushremote remote.pushdefault " ENVIRON["own"] ".remote", keys, " ")
        for (n = 1; n <= 3; n++) if (keys[n] in set) { print set[keys[n]]; exit }
        print ENVIRON["fallback"]
      }')
  if push_url=$(in_clone remote get-url --push -- "$push_remote" 2>/dev/null); then
    push_source=$push_url
    [ "$push_url" != "$(in_clone remote get-url -- "$push_remote")" ] || push_source=$push_remote
  else
    # Git takes an address in place of a remote's name.
    case $push_remote in
      *[/:]*) push_source=$push_remote push_url=$(in_clone ls-remote --get-url -- "$push_remote") ;;
      "$remote") need_remote "$remote" ;;
      *) refuse "Git is set to push $branch to $push_remote, which is no remote of $clone" "Add it with git remote add, or correct remote.pushDefault or the branch's pushRemote." ;;
    esac
  fi
}
