# In the sandbox, after the survey: its index has all that was saved in git. A submodule's own files are pushed.
: "${worktree?}"

# shellcheck disable=SC2016 # For xargs's shell.
list_saved() {
  git ls-files -z | xargs -0 /bin/sh -c '[ $# = 0 ] || for file; do printf "%s%s\\0" "$0" "$file"; done' "$1"
  git -c core.quotePath=false ls-files -s | sed -n 's/^160000[^	]*	//p' | while IFS= read -r place; do
    [ ! -f "$place/.git" ] || (
      unset GIT_DIR GIT_INDEX_FILE
      printf '%s\0' "$1$place/.git"
      cd "./$place" && list_saved "$1$place/"
    )
  done
}
cd "$worktree" && GIT_INDEX_FILE=$GIT_DIR/crew-index && export GIT_INDEX_FILE && list_saved ''
