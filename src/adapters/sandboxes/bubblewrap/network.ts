import { randomUUID } from "node:crypto";
import type { NetworkGrant } from "../../../domain/sandbox.ts";
import { grantPaths, PROXY_SOCKET } from "../../../os/grant-paths.ts";
import { quote } from "../../../os/shell.ts";
import type { Mount } from "./mounts.ts";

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

/** Reads a port from the proxy, answers `+` if a server here listens on it, and joins the two. */
function forwardScript(socat: string): string {
  return `read -r port
listens() { grep -qs ":$(printf %04X "$port") 0*:0000 0A" "/proc/net/$1"; }
if listens tcp; then to=TCP4:127.0.0.1; elif listens tcp6; then to='TCP6:[::1]'; else exit; fi
printf +
exec ${socat} -t 300 - "$to:$port"
`;
}

/** Shell lines for inside the sandbox. Each relay has a session of its own, so that Ctrl-C does not end it. */
export function networkScript(network: NetworkGrant, socatPath: string, loopbackPorts: readonly number[]): string[] {
  const socat = quote(socatPath);
  // socat's notice that it listens is the signal to go on.
  const relay = (port: number, to: string): string =>
    `{ setsid ${socat} -d -d -t 300 TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=512,nodelay ${to} \
2>&1 >/dev/null </dev/null & } | while read -r line; do case $line in *listening*) break; esac; done`;
  const devServers = [
    `printf %s ${quote(forwardScript(socat))} >${INSIDE}/forward`,
    `(setsid ${socat} UNIX-LISTEN:${INSIDE}/in/${randomUUID()},fork,unlink-early,backlog=512 \
'EXEC:/bin/sh ${INSIDE}/forward,nofork' </dev/null >/dev/null 2>&1 &)`,
  ];
  return [
    // It retries because the proxy may still be starting, or starting again.
    relay(network.proxyPort, `UNIX-CONNECT:${INSIDE}/out/${PROXY_SOCKET},retry=400,interval=0.05`),
    ...loopbackPorts.map((port) => relay(port, `PROXY:127.0.0.1:localhost:${port},proxyport=${network.proxyPort}`)),
    ...(network.ports ? devServers : []),
  ];
}
