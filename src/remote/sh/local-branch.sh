# Library: a run's branch in the local clone. Under `$marks`, `tip` keeps the runner's tip, `agreed` is the last commit
# that both branches were at, `noted` is the tip that a person was asked about, and `made` says that crew made the branch.
: "${branch?}" "${url?}" "${quoted_objects?}"
. ../../git/sh/clone.sh
need_clone
ref=refs/heads/$branch
is_checked_out() {
  [ -n "$(in_clone for-each-ref --format='%(worktreepath)' "$ref")" ] ||
    grep -qsxF "$ref" "$git_dir"/rebase-*/head-name "$git_dir"/worktrees/*/rebase-*/head-name
}
fetch() {
  in_clone fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune \
    --upload-pack='git -c uploadpack.allowAnySHA1InWant=true upload-pack' -- "$url" "$@"
}
# git-lfs files what it reads under its true hash. What is missed stays on the runner, and is asked for next time.
fetch_lfs() {
  in_clone grep -q filter=lfs "$@" -- ':(glob)**/.gitattributes' || return 0
  in_clone log -m -p --text --no-color --no-ext-diff --no-textconv --format= "$@" --not --remotes -- |
    LC_ALL=C sed -n 's,^+oid sha256:\(\([0-9a-f][0-9a-f]\)\([0-9a-f][0-9a-f]\)[0-9a-f]*\)$,\2/\3/\1,p' | sort -u |
    while read -r object; do
      [ -f "$git_dir/lfs/objects/$object" ] ||
        eval "$GIT_SSH_COMMAND" runner '"cat $quoted_objects/$object"' </dev/null | git -C "$clone" lfs clean >/dev/null
    done
  return 0
}
