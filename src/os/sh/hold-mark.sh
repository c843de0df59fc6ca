# Lasts for as long as what it marks: with `group` as $1 the others in its process group, and otherwise its parent.
is_needed() {
  [ "$1" = group ] || { kill -0 "$PPID"; return; }
  ps -Aww -o pid=,ppid=,pgid=,command= | awk -v self=$$ '
    { parent[$1] = $2; group[$1] = $3 }
    / crew-marks / { mark[$1] = 1 }
    END {
      for (pid in group) if (group[pid] == group[self] && !(pid in mark) && !(parent[pid] in mark)) exit 0
      exit (self in group)
    }'
}
while sleep 20 && is_needed "$1"; do :; done
