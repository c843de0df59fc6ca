import { fileURLToPath } from "node:url";
import type { Machine } from "../machine.ts";
import { installSafehouse } from "./safehouse.ts";

/** A `ps` whose -E, as on macOS, shows no environment for the system's own programs. Safehouse is a bash script. */
export function installMacPs(machine: Machine) {
  if (process.platform === "darwin") return;
  machine.program(
    "ps",
    `#!/bin/sh
[ "$1" = -AEww ] || exec /bin/ps "$@"
shift
{ /bin/ps -Aww "$@"; echo; /bin/ps axeww "$@"; } | awk '
  NF == 0 { second = 1; next }
  !second { if ($0 ~ /^ *[0-9]* *([?]|pts[^ ]*)? *([^ ]*\\/)?(sh|bash|sleep|env|cat|node [^ ]*safehouse)( |$)/) bare[$1] = $0; next }
  { print ($1 in bare) ? bare[$1] : $0 }'
`,
  );
}

/** Makes the built crew take this Linux machine for a Mac, with each quirk that is known of one. */
export function passForMac(machine: Machine) {
  machine.env.NODE_OPTIONS = `--require ${fileURLToPath(new URL("darwin.cjs", import.meta.url))}`;
  installMacPs(machine);
  machine.program("security", "#!/bin/sh\nexit 44\n");
  return installSafehouse(machine, { confines: true });
}
