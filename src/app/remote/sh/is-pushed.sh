: "${clone?}" "${remote?}" "${branch?}"
. ../../../git/sh/git.sh
. ../../../git/sh/answer.sh
case $branch in -* | HEAD) false ;; *) git check-ref-format "refs/heads/$branch" ;; esac ||
  refuse "$branch is not a valid name for a branch" "Give another with --branch."
git -C "$clone" ls-remote --exit-code -- "$remote" "refs/heads/$branch" >/dev/null
case $? in 0) say "pushed yes" ;; 2) ;; *) exit 1 ;; esac
