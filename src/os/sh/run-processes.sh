# The arguments are runs' tokens. Prints `<pid> <start> <token>` for each process of theirs: with `ending`, for each
# that is still there after two seconds of grace and up to five of KILL.
# On macOS, an orphaned system program in a group of its own bears no mark at all. Such a one counts as the first
# token's if it is at work in `folder`, which may be empty.
: "${platform?}" "${ending?}" "${folder?}"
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
# Here the process group stands for the session. `M <pid> <token> <reach>` is a mark from leave-mark.sh, and `S <pid>`
# a process in `folder` that has no terminal and shows no environment.
scan_darwin() {
  # ps prints the environment straight after the arguments, so those are measured first and skipped.
  {
    ps -Aww -o pid=,tty=,command=; echo; CREW_RUN=- ps -AEww -o pid=,tty=,command=; echo
    [ -z "$folder" ] || PATH=$PATH:/usr/sbin lsof -w -a -u "$(id -u)" -d cwd -Fpn
  } | awk '
    NF == 0 { part++; next }
    part == 0 { words[$1] = NF }
    part == 0 && NF == 9 && $7 == "crew-marks" { print "M", $1, substr($9, 10), $8 }
    part == 1 && ($1 in words) {
      for (i = words[$1] + 1; i <= NF; i++) if ($i ~ /^CREW_RUN=/) print "E", $1, substr($i, 10)
      if (NF == words[$1] && $2 ~ /^[?]/) unknown[$1] = 1
    }
    part == 1 && / CREW_RUN=-( |$)/ { print "E self -" }
    part == 2 && /^p/ { pid = substr($0, 2) }
    part == 2 && (pid in unknown) && index($0 "/", "n" ENVIRON["folder"] "/") == 1 { print "S", pid }'
  ps -A -o pid=,ppid=,pgid=,stat=,lstart= | awk '$4 !~ /^Z/ { print "P", $1, $2, $3, $6 $7 $8 $9 }'
}

# Those found earlier, in $1, stay found once their parent has gone; the start time tells them from a new process
# with the same id. This script and its caller are spared.
members() {
  { printf '%s\n' "$1" | sed 's/^/K /'; "scan_$platform"; } | awk '
    BEGIN { split(ENVIRON["tokens"], list, " "); for (i in list) wanted[list[i]] = 1 }
    $1 == "K" { earlier[$2 " " $3] = $4 }
    $1 == "E" && $3 == "-" { sighted = 1 }
    $1 == "E" && ($3 in wanted) { marked[$2] = $3 }
    $1 == "M" && ($3 in wanted) { marked[$2] = $3; reach[$2] = $4 }
    $1 == "S" { stray[$2] = 1 }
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
      for (pid in stray) if (parent[pid] == 1) marked[pid] = list[1]
      for (pid in reach) if (pid in start) {
        if (parent[pid] in start && session[parent[pid]] == session[pid]) marked[parent[pid]] = marked[pid]
        if (reach[pid] == "group" && session[pid] != session[self]) groups[session[pid]] = marked[pid]
      }
      # The leader of a launch, and what it has under it, must live to note the exit.
      for (pid in start) if (session[pid] in groups && session[pid] != pid && !(pid in marked)) {
        if (!(parent[pid] in start) || session[parent[pid]] != session[pid]) marked[pid] = groups[session[pid]]
      }
      for (pid in start) if (owner(pid) != "") print pid, start[pid], owners[pid]
    }' self=$$ caller=$PPID || { echo "the process list cannot be read" >&2; return 1; }
}

unset CREW_RUN
[ -z "$folder" ] || folder=$(cd "$folder" 2>/dev/null && pwd -P)
export LC_ALL=C tokens="$*" folder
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
