# Library: ends trees of processes. Sets `tree` and `more`.

# Prints the descendants of the process $1, but for those listed in $2 and the process $3 with its own descendants.
descendants() {
  ps -A -o pid= -o ppid= | awk -v root="$1" -v known=" $2 " -v spared="$3" '
    { parent[$1] = $2 }
    END {
      for (pid in parent) {
        for (at = pid; at in parent && at != spared && at != root && at > 1; at = parent[at]) continue
        if (at == root && pid != root && !index(known, " " pid " ")) printf "%s ", pid
      }
    }'
}

# SIGTERM, on which git removes its lock files. A stopped process must go on to receive it.
terminate() { kill -TERM "$@"; kill -CONT "$@"; }

# Terminates the descendants of $1, and leaves them in `tree`. Each is stopped as it is found, so that none can start
# another unseen. A caller that is itself below $1 gives its own id as $2. The process $1 cannot be the caller.
# shellcheck disable=SC2086 # Lists of ids.
terminate_descendants() {
  tree=
  while more=$(descendants "$1" "$tree" "$2") && [ -n "$more" ]; do
    kill -STOP $more
    tree="$tree $more"
  done
  [ -z "$tree" ] || terminate $tree
}
