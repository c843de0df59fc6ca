import { randomUUID } from "node:crypto";
import type { NetworkGrant } from "../../../domain/sandbox.ts";
import { grantPaths, PROXY_SOCKET } from "../../../os/grant-paths.ts";
import { scriptText } from "../../../os/shell.ts";
import type { Mount } from "./mounts.ts";
import forward from "./sh/forward.sh";
import relays from "./sh/network.sh";

/** crew's own directory inside the sandbox. */
export const INSIDE = "/run/crew";

export function networkMounts(network: NetworkGrant): Mount[] {
  const { outbound, inbound } = grantPaths(network.directory);
  return [
    // The directory and not the socket, which a restarted proxy makes anew.
    { kind: "overlay", source: outbound, target: `${INSIDE}/out` },
    { kind: "write", source: inbound, target: `${INSIDE}/in` },
  ];
}

/** Shell text for inside the sandbox. */
export function networkScript(network: NetworkGrant, socat: string, loopbackPorts: readonly number[]): string {
  return scriptText(relays, {
    socat,
    inside: INSIDE,
    proxy_port: network.proxyPort,
    proxy_socket: PROXY_SOCKET,
    loopback_ports: loopbackPorts.join(" "),
    listener: network.ports && randomUUID(),
    forward_script: scriptText(forward, { socat }),
  });
}
