# The arguments are runs' tokens. Prints `<pid> <start> <token>` for each process of theirs: with `ending`, for each
# that is still there after two seconds of grace and up to five of KILL.
: "${platform?}" "${ending?}"
. ./process-tree.sh

# Each scan prints `E <pid> <token>` for a process with CREW_RUN, then `P <pid> <parent> <session> <start>` for every
# live one. The scanning program is itself given CREW_RUN=-, so that a blind scan is not taken for an empty one.
scan_linux() {
  # A process chooses its own variables and name, so newlines in them must not be able to forge a line.
  CREW_RUN=- grep -azH '^CREW_RUN=' /proc/self/environ /proc/[0-9]*/environ 2>/dev/null | tr '\000\n ' '\n??' |
    awk -F/ '{ print "E", $3, substr($0, index($0, "=") + 1) }'
  grep -aH '' /proc/[0-9]*/stat 2>/dev/null | awk '{
    split($0, path, "/"); sub(/.*\) /, "")
    if (NF > 20 && ($1 != "Z" || $18 > 1)) print "P", path[3], $2, $4, $20
  }'
}
scan_darwin() {
  # ps prints the environment straight after the arguments, so those are measured first and skipped.
  { ps -Aww -o pid=,command=; echo; CREW_RUN=- ps -AEww -o pid=,command=; } | awk '
    NF == 0 { second = 1; next }
    !second { words[$1] = NF; next }
    { for (i = words[$1] + 1; i <= NF; i++) if ($i ~ /^CREW_RUN=/ && ($1 in words)) print "E", $1, substr($i, 10) }
    / CREW_RUN=-( |$)/ { print "E self -" }'
  ps -A -o pid=,ppid=,stat=,lstart= | awk '$3 !~ /^Z/ { print "P", $1, $2, 0, $5 $6 $7 $8 }'
}

# Those found earlier, in $1, stay found once their parent has gone; the start time tells them from a new process
# with the same id. This script and its caller are spared.
members() {
  { printf '%s\n' "$1" | sed 's/^/K /'; "scan_$platform"; } | awk '
    BEGIN { split(ENVIRON["tokens"], list, " "); for (i in list) wanted[list[i]] = 1 }
    $1 == "K" { earlier[$2 " " $3] = $4 }
    $1 == "E" && $3 == "-" { sighted = 1 }
    $1 == "E" && ($3 in wanted) { marked[$2] = $3 }
    $1 == "P" { parent[$2] = $3; session[$2] = $4; start[$2] = $5; listed = 1 }
    function owner(pid,    key) {
      if (!(pid in start) || pid == self || pid == caller) return ""
      if (pid in owners) return owners[pid]
      owners[pid] = ""; key = pid " " start[pid]
      if (pid in marked) return owners[pid] = marked[pid]
      if (key in earlier) return owners[pid] = earlier[key]
      key = owner(parent[pid])
      if (key == "" && session[pid] != session[self]) key = owner(session[pid])
      return owners[pid] = key
    }
    END {
      if (!sighted || !listed) exit 1
      for (pid in start) if (owner(pid) != "") print pid, start[pid], owners[pid]
    }' self=$$ caller=$PPID || { echo "the process list cannot be read" >&2; return 1; }
}

unset CREW_RUN
export LC_ALL=C tokens="$*"
found=$(members '') || exit 1
round=0 asked=' '
while [ -n "$ending" ] && [ -n "$found" ] && [ $round -lt 70 ]; do
  for pid in $(printf '%s\n' "$found" | cut -d' ' -f1); do
    if [ $round -ge 20 ]; then kill -KILL "$pid"; continue; fi
    case $asked in *" $pid "*) ;; *) terminate "$pid"; asked="$asked$pid " ;; esac
  done 2>/dev/null
  if [ $round -eq 0 ]; then sleep 0.02; else sleep 0.1; fi
  round=$((round + 1))
  found=$(members "$found") || exit 1
done
printf '%s\n' "$found"
