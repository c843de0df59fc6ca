# Library: git's filters other than LFS. `git_settings` holds lines of `git config --get-regexp`.
. ./git.sh

git_settings=
has_filters() { case $git_settings in *filter.[!l]* | *filter.l[!f]* | *filter.lf[!s]* | *filter.lfs[!.]*) ;; *) return 1 ;; esac; }
# A filter may name a script of the repository, which in a worktree is whatever the agent wrote. So from here on the
# host's git runs filters in the folder $1, among the user's own files.
run_filters_in() {
  export CREW_FILTERS_IN="$1"
  while read -r key line; do
    case $key in filter.lfs.*) continue ;; filter.*.clean | filter.*.smudge | filter.*.process) ;; *) continue ;; esac
    # shellcheck disable=SC2016 # For git's shell.
    line=${line:+'cd "$CREW_FILTERS_IN" || exit; export GIT_WORK_TREE="$PWD"; '$line}
    set -- "${GIT_CONFIG_COUNT:-0}"
    export "GIT_CONFIG_KEY_$1=$key" "GIT_CONFIG_VALUE_$1=$line" GIT_CONFIG_COUNT=$(($1 + 1))
  done <<END
$git_settings
END
}
