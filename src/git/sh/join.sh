# In the sandbox. Merges `commit`, or moves the commits since `replaces` onto it: all or nothing, and never over edits.
: "${branch?}" "${commit?}" "${replaces?}"

git() { command git -c core.hooksPath=/dev/null -c commit.gpgSign=false -c rerere.enabled=false "$@"; }
mark=$(git rev-parse --git-path crew-joining) || exit
[ ! -e "$mark" ] || { git rebase --abort || git merge --abort; rm -f "$mark"; }
[ "$(git symbolic-ref -q HEAD)" = "refs/heads/$branch" ] || exit
[ -z "$replaces" ] && git merge -q --ff-only --no-overwrite-ignore "$commit" && exit
[ -z "$(git status --porcelain --untracked-files=no)" ] && true >"$mark" || exit
if [ -z "$replaces" ]; then git merge -q --no-edit --no-overwrite-ignore "$commit"; else git rebase -q --onto "$commit" "$replaces"; fi
code=$?
[ $code = 0 ] || git rebase --abort || git merge --abort
rm -f "$mark"
exit $code
