# After a removal on the runner: fetches the refs that were saved there, and clears crew's own. `settled` is the branch's
# tip on the runner just before. Without it the runner may have lost the run, and what was imported is the only copy.
: "${marks?}" "${diverged?}" "${settled?}"
. ./local-branch.sh
# shellcheck disable=SC2046 # A ref holds no space.
[ $# = 0 ] || { fetch $(for saved; do say "+$saved:$saved"; done) && fetch_lfs "$@"; } || exit
tip=$(tip_of "$marks/tip")
if [ -z "$settled" ] && [ -n "$tip" ] && [ -z "$(in_clone for-each-ref --contains "$tip" "$ref" refs/remotes "$@")" ]; then
  saved=${diverged%/*}/commits-$(printf %.12s "$tip")
  in_clone update-ref "$saved" "$tip" && say "saved $saved" || exit
fi
if [ -n "$settled" ] && [ "$(tip_of "$ref")" = "$settled" ] && tip_of "$marks/made" >/dev/null && ! is_checked_out; then
  in_clone update-ref -d "$ref" "$settled" || exit
fi
in_clone for-each-ref --format='delete %(refname)' "$marks" "$diverged" | in_clone update-ref --stdin
