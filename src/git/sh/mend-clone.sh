# Library: mends what crew wrote in the clone. Any of it, if empty, breaks every fetch there.
: "${clone?}"
. ./clone.sh
. ./reflog.sh

# For the run $1, whose branch is $2.
mend_clone() (
  cd "$git_dir" || exit
  was_blank=
  is_blank "$2" && was_blank=yes
  for name in "$2" "refs/crew-runs/$1"/*; do mend_ref . "$name" || exit; done
  # The reflog may have lost its last lines, and an older tip would pass for a person's reset.
  if [ -n "$was_blank" ] && is_ancestor "$2" "refs/crew-runs/$1/synced" 2>/dev/null; then
    in_clone rev-parse "refs/crew-runs/$1/synced" >"$2" || exit
  fi
  record=worktrees/crew-$1
  [ -f "$record/crew-state" ] && [ -f "$record/gitdir" ] || exit 0
  [ -s "$record/commondir" ] || echo ../.. >"$record/commondir" || exit
  [ -d reftable ] || mend_head "$record" . "$2"
)
# Fails when nothing is empty, so that a caller knows whether to try again.
mend_every_run() (
  cd "$git_dir" || exit
  blank() { find "$@" -type f -size 0 ! -name '*.lock' 2>/dev/null; }
  [ -n "$(blank refs worktrees/crew-*/HEAD worktrees/crew-*/commondir)" ] || exit
  for log in logs/refs/crew-runs/*/base; do
    each=${log%/base} && each=${each##*/}
    # A run's branch holds its name, wherever `pullRequest.branch` puts that.
    find logs/refs/heads -type f \( -path "*$each" -o -path "*${each}[!0-9]*" \) 2>/dev/null | while IFS= read -r its_log; do
      mend_clone "$each" "${its_log#logs/}"
    done
  done
  blank refs/remotes | while IFS= read -r name; do mend_ref . "$name"; done
)
