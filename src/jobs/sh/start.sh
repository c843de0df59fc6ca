# Starts the script $1 in a process group of its own, so that it outlives crew. macOS has no setsid, and its nohup
# exits when it cannot detach from the console.
exec </dev/null >/dev/null 2>&1
if command -v setsid; then exec setsid -f /bin/sh "$1"; fi
set -m
trap '' HUP
/bin/sh "$1" &
