# Puts back those of the arguments that are tracked and have changed, and keeps what is undone as a patch. With
# `in_place` set, a person may have made the change during the install, so the patch goes where cleanup saves it.
: "${worktree?}" "${GIT_DIR?}"

cd "$worktree" || exit
export GIT_LITERAL_PATHSPECS=1
changes() { git diff --no-color --no-ext-diff --no-textconv --no-renames --ignore-submodules --diff-filter=MDT "$@"; }
changed=$(changes --name-only -z HEAD -- "$@" | tr '\0' '\n')
[ -n "$changed" ] || exit 0
folder=$GIT_DIR
if [ -n "${in_place-}" ] && printf '%s\n' "$changed" | grep -qvE '(\.lockb?|-lock\.(json|yaml)|go\.sum)$'; then
  folder=$worktree/.crew-undone
  mkdir -p "$folder" && echo '*' >"$folder/.gitignore" || exit 0
fi
changes --binary HEAD -- "$@" >>"$folder/install-changes.patch" || exit 0
printf '%s\n' "$changed" | tr '\n' '\0' | git checkout --quiet HEAD --pathspec-from-file=- --pathspec-file-nul &&
  printf 'crew: put back what the install changed, and kept that in %s:\n%s\n' "$folder/install-changes.patch" "$changed"
