# The hold expires by itself, so a process that is killed outright cannot keep the Sprite running for good.
: "${hold?}" "${unless?}"
task() { curl -s -m 10 -o /dev/null --unix-socket /.sprite/api.sock "$@" "http://sprite/v1/tasks/$hold"; }
trap 'kill $! 2>/dev/null; task -X DELETE' EXIT
trap exit HUP INT TERM
turn=0
while kill -0 "$PPID" 2>/dev/null; do
  if [ -s "$unless" ]; then
    [ $turn = 0 ] || task -X DELETE
    turn=0
  else
    [ $((turn % 10)) != 0 ] || task -X PUT -H 'Content-Type: application/json' -d '{"expire":"5m"}'
    turn=$((turn + 1))
  fi
  sleep 2 & wait $!
done
