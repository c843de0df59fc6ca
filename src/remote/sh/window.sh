# What a local terminal runs to show a run on a runner, through any number of cut links. `show` and `forward` are
# shell text. With `on_request` it connects only when a person asks, so that the runner can sleep.
: "${runner?}" "${show?}" "${forward?}" "${on_request?}" "${no_window?}"
if [ -n "$on_request" ]; then
  echo "Nothing is at work here, so $runner may sleep. Press Enter to see this run's terminal."
  read -r _ || exit
fi
# Not at once: sshd turns connections away while ten are still logging in.
keep_forwarding() {
  trap 'kill $! 2>/dev/null; exit' HUP TERM
  pause=3
  while sleep $pause & wait $! && kill -0 $$; do
    (eval "$forward") &
    wait $!
    pause=15
  done
}
if [ -n "$forward" ]; then
  keep_forwarding </dev/null >/dev/null 2>&1 &
  trap 'kill $!' EXIT
fi
pause=1
while :; do
  began=$(date +%s)
  (eval "$show")
  if [ $? = "$no_window" ]; then echo "This run no longer has a terminal on $runner."; exit; fi
  # A client that is cut off leaves the mouse and the other screen switched on.
  printf '\033[?1000l\033[?1002l\033[?1003l\033[?1006l\033[?1049l\033[?25h\n'
  [ $(($(date +%s) - began)) -lt 30 ] || pause=1
  echo "The link to $runner is down. The agent carries on there. Trying again in $pause s."
  sleep $pause
  [ $pause -ge 16 ] || pause=$((pause * 2))
done
