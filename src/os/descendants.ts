import type { Command } from "../domain/host.ts";
import { shellCommand } from "./shell.ts";

// Each process is stopped as it is found, so that none can start another unseen. Then SIGTERM, on which git removes
// its lock files. The script is a descendant itself, and spares its own branch of the tree.
const END_DESCENDANTS = `found=
while :; do
  more=$(ps -A -o pid=,ppid= | awk -v root="$1" -v self=$$ -v known=" $found " '
    { parent[$1] = $2 }
    END {
      for (pid in parent) {
        for (at = pid; at in parent && at != self && at != root && at > 1; at = parent[at]) continue
        if (at == root && pid != root && !index(known, " " pid " ")) printf "%s ", pid
      }
    }')
  [ -n "$more" ] || break
  kill -STOP $more
  found="$found $more"
done
[ -z "$found" ] || { kill -TERM $found; kill -CONT $found; }`;

/** Ends whatever the process `root` still has running under it. A daemon has left the tree, and stays. */
export function endingDescendants(root: number): Command {
  return shellCommand(END_DESCENDANTS, String(root));
}
