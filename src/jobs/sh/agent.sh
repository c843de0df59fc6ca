# The part of a launch that is recorded. `agent` and `afterwards` are lines of shell.
: "${agent?}" "${afterwards?}" "${recording?}" "${start_mark?}" "${end_mark?}"
. ./notes.sh

trap : INT QUIT
printf %s "$start_mark"
note running
eval "$agent"
code=$?
printf %s "$end_mark"
eval "$afterwards"
# The exit is noted only once the agent's last words are in the recording, or five seconds on.
tries=50
until grep -qsF "$end_mark" "$recording" "$recording".* || [ $((tries -= 1)) = 0 ]; do sleep 0.1; done
note exited $code
exit $code
