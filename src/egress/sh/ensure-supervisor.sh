# Makes the directories that are its arguments, and starts the script `supervisor` in the first, unless it runs there.
: "${supervisor?}" "${name?}" "${pid_file?}"
. ../../os/sh/detach.sh

umask 077
mkdir -p "$@" && cd "$1" || exit
pid=; [ ! -e "$pid_file" ] || read -r pid <"$pid_file"
if [ -z "$pid" ]; then false
elif [ -d /proc/self ]; then grep -qs "$name" "/proc/$pid/cmdline"
else ps -ww -p "$pid" -o command= | grep -q "$name"
fi && exit
[ -x "$CREW_PROXY_NODE" ] || CREW_PROXY_NODE=$(command -v node) || { echo "Node.js is not installed" >&2; exit 1; }
[ -f "$CREW_PROXY_PROGRAM" ] || { echo "$CREW_PROXY_PROGRAM is missing" >&2; exit 1; }
detach /bin/sh -c "$supervisor" "$name"
echo $! >"$pid_file"
