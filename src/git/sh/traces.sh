# Lists what runs have left on a host. The arguments are pairs of a clone and a worktree of it. Only crew writes
# `crew-state` in git's record of a worktree, or refs under refs/crew-runs. Those that lie deeper than a run's name
# belong to a worktree on a runner.
: "${state?}" "${secrets?}"
. ./git.sh
. ./answer.sh
. ./git-dir.sh

list() { word=$1; shift; for path; do [ -e "$path" ] && say "$word $path"; done; }
index=0
while [ $# -gt 0 ]; do
  clone=$1 worktree=$2
  shift 2
  find_git_dir "$clone"
  list "made-$index" "$git_dir"/worktrees/crew-*/crew-state
  [ -d "$git_dir" ] && git --git-dir="$git_dir" for-each-ref --format="marked-$index %(refname)" refs/crew-runs
  [ -d "$git_dir" ] && git --git-dir="$git_dir" for-each-ref --format="branch-$index %(refname:lstrip=2) %(worktreepath)" refs/heads
  list litter "${worktree%/*}"/.crew-trash-*
  index=$((index + 1))
done
list litter "$state"/.crew-trash-*
list work "$state"/work/*
list store "$state"/work/*/control/git/pointer "$state"/work/*/git/logs
list secret "$secrets"/*
find "$secrets" -maxdepth 1 -type f -mmin +60 2>/dev/null | sed 's/^/old /'
if [ -d /proc/self ]; then cat /proc/[0-9]*/environ 2>/dev/null | tr '\0' '\n'; else ps -AEww -o command= | tr ' ' '\n'; fi |
  LC_ALL=C sed -n 's/^CREW_RUN=/token /p'
