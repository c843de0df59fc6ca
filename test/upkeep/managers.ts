import { fileURLToPath } from "node:url";
import { readIfPresent } from "../../src/os/files.ts";
import { type Machine, writeFile } from "../support/machine.ts";

const RUNNER = fileURLToPath(new URL("../support/stand-ins/service-runner.cjs", import.meta.url));

/** Stand-ins for systemctl, systemd-run, loginctl and launchctl, which note their calls. With `runs`, they start the service. */
export function standInManagers(machine: Machine) {
  const at = (name: string) => `${machine.root}/manager-${name}`;
  const noted = `#!/bin/sh\necho "$*" >>${at("calls")}
service() { [ ! -e ${at("runs")} ] || ${process.execPath} ${RUNNER} ${at("service")} "$@"; }`;
  machine.onDispose(() => machine.run([process.execPath, RUNNER, at("service"), "stop"]));
  machine.program(
    "systemd-run",
    `${noted}
[ "$1 $2" = '--user --scope' ] || exit 1
while [ "$1" != -- ]; do shift; done
shift
XDG_STAND_IN_UNIT=scope exec "$@"`,
  );
  machine.program(
    "systemctl",
    `${noted}
case "$2 $3" in
  'show --property=Version') echo Version=252 ;;
  'enable '*) [ -f "$3" ] && echo "$3" >${at("enabled")} ;;
  'disable '*) rm ${at("enabled")} ;;
  'restart '*) [ -e ${at("enabled")} ] && touch ${at("started")} && service start "$(cat ${at("enabled")})" ;;
  'stop '*) service stop; rm -f ${at("started")} ;;
  'show '*)
    if [ ! -e ${at("enabled")} ]; then set -- not-found inactive dead 0 0
    elif [ ! -e ${at("started")} ]; then set -- loaded inactive dead 0 0
    elif [ -e ${at("crashes")} ]; then set -- loaded activating auto-restart 0 2
    else set -- loaded active running 4242 0; fi
    printf 'MainPID=%s\\nExecMainStatus=%s\\nLoadState=%s\\nActiveState=%s\\nSubState=%s\\n' $4 $5 $1 $2 $3 ;;
esac`,
  );
  machine.program("loginctl", `#!/bin/sh\n[ -e ${at("lingers")} ] && echo Linger=yes || echo Linger=no`);
  // As the real one does, it refuses to load a service twice, and unloads only after `bootout` has returned.
  machine.program(
    "launchctl",
    `${noted}
case "$1 $2" in
  'print gui/'*/*)
    [ -e ${at("started")} ] || exit 113
    [ -e ${at("leaving")} ] && rm ${at("leaving")} ${at("started")}
    if [ -e ${at("crashes")} ]; then printf '\\tstate = spawn scheduled\\n\\tlast exit code = 2\\n'
    else printf '\\tstate = running\\n\\tpid = 4242\\n\\tlast exit code = (never exited)\\n'; fi ;;
  bootstrap*) [ -f "$3" ] && [ ! -e ${at("started")} ] && touch ${at("started")} && service start "$3" || exit 5 ;;
  bootout*) service stop; touch ${at("leaving")} ;;
esac`,
  );
  return {
    calls: () => readIfPresent(at("calls")) ?? "",
    set: (what: "crashes" | "lingers" | "runs") => writeFile(at(what), ""),
  };
}
