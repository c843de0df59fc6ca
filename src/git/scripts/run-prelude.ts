import { quote } from "../../os/shell.ts";
import { PLAIN_GIT, sh } from "../script.ts";
import { MEND_FUNCTIONS } from "./mend.ts";
import { STORE_FUNCTIONS } from "./store.ts";

/**
 * A queue of process ids in a file: the first that lives holds the lock, so it dies with its holder, and taking it
 * starts no process. Finding a dead one means that git's lock files for this run may be leftovers of ours.
 */
const LOCK = sh`
unlock() { true 2>/dev/null >"$control/lock"; }
lock() {
  [ -d "$control" ] || (umask 077; mkdir -p "$control") || exit
  dead=' '
  while :; do
    turn=absent
    [ -f "$control/lock" ] && while read -r holder; do
      case $dead in *" $holder "*) continue ;; esac
      if [ "$holder" = $$ ]; then turn=mine; else turn=theirs; fi
      break
    done <"$control/lock"
    case $turn in
      mine) break ;;
      absent) echo $$ >>"$control/lock" || exit ;;
      theirs) case $(ps -ww -o args= -p "$holder" 2>/dev/null || cat "/proc/$holder/cmdline" 2>/dev/null) in
        *"$marks"*) sleep 0.05 ;;
        *) dead="$dead$holder " ;;
      esac ;;
    esac
  done
  trap unlock EXIT
  trap 'exit 143' TERM INT HUP
  [ "$dead" = ' ' ] || rm -f "$common/$marks"/*.lock "$common/\${diverged%/*}"/*.lock "$common/$ref.lock" \
    "$admin/index.lock" "$admin/HEAD.lock"
}`;

/** Shared by the scripts that work on one run's worktree. It first mends what a power cut has emptied. */
export const RUN_PRELUDE = sh`
ref=refs/heads/$branch
${LOCK}
in_worktree() { git --git-dir="$admin" --work-tree="$worktree" "$@"; }
tip_of() { in_clone rev-parse -q --verify "$1"; }
is_ancestor() { in_clone merge-base --is-ancestor "$1" "$2"; }
is_id() { case $1 in *[!0-9a-f]*) return 1 ;; esac; [ \${#1} -ge 40 ]; }
has_store() { [ -s "$pointer" ] && [ -d "$store/objects" ]; }

# state: empty, making, remaking or whole; it is appended, so that no kill leaves it blank.
# folder: none, ours or foreign.
inspect() {
  state= link= folder=foreign
  [ -f "$admin/crew-state" ] && while read -r line; do state=$line; done <"$admin/crew-state"
  [ -f "$worktree/.git" ] && read -r link <"$worktree/.git"
  if [ -L "$worktree" ]; then return
  elif [ ! -e "$worktree" ]; then folder=none
  elif [ -n "$state" ] && [ "\${link##*/worktrees/}" = "crew-$run" ]; then folder=ours
  elif [ -d "$worktree" ]; then
    case $(ls -A "$worktree" || echo unreadable) in
      '') folder=none ;;
      .git) [ -f "$worktree/.git" ] && [ -z "$link" ] && folder=none ;;
    esac
  fi
}
refuse_if_moved() {
  [ "$folder" = none ] && [ -s "$admin/gitdir" ] && read -r moved <"$admin/gitdir" || return 0
  [ ! -s "$moved" ] || refuse "The worktree was moved to \${moved%/.git}" "Move it back to $worktree with git worktree move."
}

# Runs the script $1 in the sandbox, on the agent's git directory. The other arguments are its own.
confined() {
  if has_store; then gitdir=$store; else gitdir=$admin; fi
  [ -s "$control/shell" ] || { say "the launcher $control/shell is empty or missing" >&2; return 1; }
  text=$1
  shift
  {
    say 'set --'
    for value in "$gitdir" "$worktree" "$ref" "$@"; do
      case $value in *\'*) value=$(say "$value" | sed "s/'/'\\\\''/g") ;; esac
      say "set -- \"\$@\" '$value'"
    done
    say 'export GIT_DIR="$1"; worktree=$2 ref=$3; shift 3' ${quote(PLAIN_GIT)}
    say "{ $text"
    say '} </dev/null'
  } | env -i /bin/sh "$control/shell"
}

# The fetch never looks at its "/": the launcher knows the store.
fetch_from_store() {
  CREW_SERVE=$control/serve in_clone -c protocol.file.allow=always fetch -q --no-tags --no-write-fetch-head \
    --no-recurse-submodules --upload-pack='env -i /bin/sh "$CREW_SERVE"' / "$@"
}
# Brings objects from the store, by id. An empty ref of any run makes git refuse.
import_objects() {
  fetch_from_store "$@" || { mend_every_run && fetch_from_store "$@"; } || return
  [ -d "$store/lfs/objects" ] || return 0
  for id in $(confined 'cd "$GIT_DIR/lfs/objects" && find . -type f'); do
    id=\${id#./}
    case $id in *[!0-9a-f/]*) continue ;; esac
    # git-lfs files what it reads under its true hash, whatever the agent has called it.
    [ -f "$common/lfs/objects/$id" ] || confined 'cat "$GIT_DIR/lfs/objects/$1"' "$id" |
      git -C "$clone" lfs clean >/dev/null || return
  done
}
${STORE_FUNCTIONS}${MEND_FUNCTIONS}
if [ -d "$common" ] && is_damaged; then
  lock
  mend </dev/null >&2 || { say "Could not mend the git files of $worktree" >&2; exit 1; }
fi
`;
