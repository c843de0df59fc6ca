# In the sandbox: starts the services in turn, then runs its arguments. `starts` has a call of `start` on each line.
# With `own_processes`, the sandbox ends all that is in it. With `agent_has_them`, a fixed port that
# is taken is that of the agent's copy. With `optional`, the command runs even if a service does not.
: "${starts?}" "${own_processes?}" "${agent_has_them?}" "${optional?}" "${CREW_PORT?}" "${CREW_PORT_COUNT?}"

listens() {
  if [ -r /proc/net/tcp ]; then grep -qs ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6
  else nc -z localhost "$1" >/dev/null 2>&1; fi
}
stop() {
  for group in $groups; do kill -TERM "-$group"; done
  tries=50
  for port in $ports; do while listens "$port" && [ $((tries -= 1)) -gt 0 ]; do sleep 0.1; done; done
  for group in $groups; do kill -KILL "-$group"; done
  rm -rf "$room"
} 2>/dev/null
# The last line says it all, since that is what a reason quotes.
fail() {
  tail -n 20 "$log" >&2
  last=$(grep . "$log" | tail -n 1)
  printf 'crew: the service %s %s%s\n' "$name" "$1" "${last:+: $last}" >&2
  [ -n "$optional" ] || exit 126
}
# Arguments: its name, its port's variable, its port or nothing, its seconds, its command, and its test or nothing.
start() {
  name=$1 port=$3 place=$room/$2
  log=$place.log
  mkdir "$place" && true >"$log" || exit 126
  if [ -z "$port" ]; then
    # From the top of the run's ports, since dev servers count from the bottom.
    port=$((CREW_PORT + CREW_PORT_COUNT - 1))
    while [ "$port" -gt "$CREW_PORT" ] && listens "$port"; do port=$((port - 1)); done
  fi
  export "$2=$port"
  if listens "$port"; then
    [ -n "$3" ] && [ -n "$agent_has_them" ] && return
    fail "cannot start, because port $port is taken. Leave out its port in .crew.yaml, or free that one"
    return
  fi
  # In a process group of its own, so that Ctrl-C is only the command's.
  # shellcheck disable=SC2016 # For the service's shell.
  group=$(
    if command -v setsid >/dev/null; then own_group=setsid; else own_group=; set -m; fi
    PORT=$port CREW_SERVICE_DIR=$place $own_group /bin/sh -c '/bin/sh -c "$1"; echo $? >"$2"' sh "$5" "$place.code" \
      </dev/null >"$log" 2>&1 &
    echo $!
  )
  groups="$groups $group" ports="$ports $port" deadline=$(($(date +%s) + $4))
  until listens "$port" && { [ -z "$6" ] || PORT=$port CREW_SERVICE_DIR=$place /bin/sh -c "$6" </dev/null >>"$log" 2>&1; }; do
    # One that ends well may have left a daemon.
    code=0
    [ ! -s "$place.code" ] || read -r code <"$place.code"
    [ "$code" = 0 ] || { fail "ended with code $code before it was up"; return; }
    [ "$(date +%s)" -le "$deadline" ] || { fail "was not up on port $port after $4 s (timeoutSeconds in .crew.yaml)"; return; }
    sleep 0.05
  done
}

groups='' ports=''
room=$(mktemp -d) || exit 126
trap stop EXIT
trap 'exit 143' TERM HUP
eval "$starts"
[ -z "$own_processes" ] || exec "$@"
trap : INT QUIT
"$@"
