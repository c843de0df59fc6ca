# Runs the proxy until it ends of its own accord. The pause grows while it keeps failing, and finally it gives up.
# CREW_PROXY_NODE and CREW_PROXY_PROGRAM are in the environment, where the proxy passes them on to a new supervisor.
: "${settings?}" "${errors?}"

trap '' HUP INT
failures=0
while [ -e "$settings" ] && [ "$failures" -lt 10 ]; do
  "$CREW_PROXY_NODE" --max-semi-space-size=1 "$CREW_PROXY_PROGRAM" 2>"$errors"
  case $? in 0) exit ;; 1 | 126 | 127) sleep $((failures += 1)) ;; *) failures=0; sleep 0.1 ;; esac
done
