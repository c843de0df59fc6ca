# `moment` is `before` or `after`.
: "${worktree?}" "${control?}" "${moment?}"
. ./listing.sh

cd "$worktree" && list_tree "$moment" | gzip -1 >>"$control/installs"
