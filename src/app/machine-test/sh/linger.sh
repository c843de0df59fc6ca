# Leaves processes as an agent might, each of which ends by itself after the seconds in $1. With `apart` as $2, one is
# in a session of its own, which Node, in $3, makes where there is no setsid.
(sleep "$1" &)
/bin/sh -c 'trap "" TERM; sleep "$1"; :' sh "$1" &
[ "$2" != apart ] || "$3" -e 'child_process.spawn("sleep", [process.argv[1]], { detached: true, stdio: "ignore" }).unref()' "$1"
wait
