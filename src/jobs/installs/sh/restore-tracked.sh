# Puts back those of the arguments that are tracked and have changed. A person may have edited one during the install,
# so what is undone is kept as a patch.
: "${worktree?}" "${GIT_DIR?}"

cd "$worktree" || exit
export GIT_LITERAL_PATHSPECS=1
changes() { git diff --no-color --no-ext-diff --no-textconv --no-renames --ignore-submodules --diff-filter=MDT "$@"; }
changed=$(changes --name-only -z HEAD -- "$@" | tr '\0' '\n')
[ -n "$changed" ] && changes --binary HEAD -- "$@" >>"$GIT_DIR/install-changes.patch" || exit 0
printf '%s\n' "$changed" | tr '\n' '\0' | git checkout --quiet HEAD --pathspec-from-file=- --pathspec-file-nul &&
  printf 'crew: put back what the install changed, and kept that in %s:\n%s\n' "$GIT_DIR/install-changes.patch" "$changed"
