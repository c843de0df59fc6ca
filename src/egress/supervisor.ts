import { FILES } from "./layout.ts";

/** In the supervisor's command line, so that a process id used again is not mistaken for it. */
export const SUPERVISOR_NAME = "groundcrew-egress";

/** Runs the proxy until it ends of its own accord. The pause grows while it keeps failing, and finally it gives up. */
export const SUPERVISOR_SCRIPT = `trap '' HUP INT
failures=0
while [ -e ${FILES.settings} ] && [ "$failures" -lt 10 ]; do
  "$CREW_PROXY_NODE" --max-semi-space-size=1 "$CREW_PROXY_PROGRAM" 2>${FILES.errors}
  case $? in 0) exit ;; 1 | 126 | 127) sleep $((failures += 1)) ;; *) failures=0; sleep 0.1 ;; esac
done`;

/** Shell text that starts the supervisor in the current directory, outside the caller's process group. */
export const ENSURE_SUPERVISOR = `
pid=; [ ! -e ${FILES.supervisor} ] || read -r pid <${FILES.supervisor}
if [ -z "$pid" ]; then false
elif [ -d /proc/self ]; then grep -qs ${SUPERVISOR_NAME} "/proc/$pid/cmdline"
else ps -ww -p "$pid" -o command= | grep -q ${SUPERVISOR_NAME}
fi && exit
[ -x "$CREW_PROXY_NODE" ] || CREW_PROXY_NODE=$(command -v node) || { echo "Node.js is not installed" >&2; exit 1; }
[ -f "$CREW_PROXY_PROGRAM" ] || { echo "$CREW_PROXY_PROGRAM is missing" >&2; exit 1; }
if command -v setsid >/dev/null; then detach=setsid; else detach=; set -m; fi
$detach /bin/sh -c "$CREW_PROXY_SUPERVISOR" ${SUPERVISOR_NAME} </dev/null >/dev/null 2>&1 &
echo $! >${FILES.supervisor}`;
