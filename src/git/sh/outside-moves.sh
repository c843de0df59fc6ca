# Library. Prints `<to> <from>` for each stretch in which the branch $1 was moved from outside the sandbox, newest
# first. Its reflog tells: crew's own updates begin "crew", and so do the agent's where the git directory is shared,
# that is, without $2. There, plumbing and `git branch` leave no mark, and are taken for the agent's.
. ./clone.sh

outside_moves() {
  in_clone log -g --no-show-signature --format='%H %gs' "$1" -- 2>/dev/null | awk -v private="$2" '
    { outside = $2 !~ /^crew/ && (private || (NF > 1 && $2 != "branch:")) }
    outside && !to { to = $1 }
    !outside && to { print to, $1; to = "" }
    END { if (to) print to }'
}
