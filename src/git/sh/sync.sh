# Answers `commit <tip>`, and `diverged <ref>` when a person must choose.
: "${clone?}" "${branch?}"
. ./mend.sh
. ./exchange.sh

mend_if_damaged ''
need_clone
has_store && lock
sync_store || exit
[ -n "$person" ] || refuse "The branch $branch is gone from $clone" "Start the ticket again to make it anew."
say "commit $person"
