# Library: the git that every script uses. It runs nothing from a worktree and starts no housekeeping. It syncs
# objects and refs to disk, unless the script has set `fsync` to `pack`, git's default, for what can be rebuilt.
git() {
  command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false -c index.sparse=false \
    -c gc.auto=0 -c maintenance.auto=false -c submodule.recurse=false -c diff.ignoreSubmodules=dirty \
    -c core.fsync="${fsync:-objects,reference}" -c core.fsyncMethod=batch "$@"
}
