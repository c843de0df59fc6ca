# Library: reaches what an agent has had, always through the sandbox.
: "${control?}" "${common?}" "${admin?}" "${store?}" "${worktree?}" "${ref?}"
. ./worktree.sh
. ./mend-clone.sh

# Runs the script $1 in the sandbox, with `git`, `worktree`, `ref` and the agent's GIT_DIR. The other arguments are its own.
confined() {
  if has_store; then gitdir=$store; else gitdir=$admin; fi
  [ -s "$control/shell" ] || { say "the launcher $control/shell is empty or missing" >&2; return 1; }
  plain_git=$(cat ./git.sh)
  text=$1
  shift
  {
    say 'set --'
    for value in "$gitdir" "$worktree" "$ref" "$@"; do
      case $value in *\'*) value=$(say "$value" | sed "s/'/'\\\\''/g") ;; esac
      say "set -- \"\$@\" '$value'"
    done
    say "export GIT_DIR=\"\$1\"; worktree=\$2 ref=\$3; shift 3; $plain_git"
    say "{ $text"
    say '} </dev/null'
  } | env -i /bin/sh "$control/shell"
}

# The fetch never looks at its "/": the launcher knows the store.
# shellcheck disable=SC2016 # For git's shell.
fetch_from_store() {
  CREW_SERVE=$control/serve in_clone -c protocol.file.allow=always fetch -q --no-tags --no-write-fetch-head \
    --no-recurse-submodules --upload-pack='env -i /bin/sh "$CREW_SERVE"' / "$@"
}
# Brings objects from the store, by id. An empty ref of any run makes git refuse.
# shellcheck disable=SC2016 # For the sandbox's shell.
import_objects() {
  fetch_from_store "$@" || { mend_every_run && fetch_from_store "$@"; } || return
  [ -d "$store/lfs/objects" ] || return 0
  for id in $(confined 'cd "$GIT_DIR/lfs/objects" && find . -type f'); do
    id=${id#./}
    case $id in *[!0-9a-f/]*) continue ;; esac
    # git-lfs files what it reads under its true hash, whatever the agent has called it.
    [ -f "$common/lfs/objects/$id" ] || confined 'cat "$GIT_DIR/lfs/objects/$1"' "$id" |
      at_clone lfs clean >/dev/null || return
  done
}
