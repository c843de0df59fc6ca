/** What the proxy and a run's sandboxes agree on, inside `NetworkGrant.directory`. */
export interface GrantPaths {
  /** Read-only in the sandbox. It holds `PROXY_SOCKET`. */
  outbound: string;
  /** Writable in the sandbox: one socket for each sandbox, which leads to its dev servers. */
  inbound: string;
  /** A file for each sandbox, named after a process that lasts as long as it does. */
  leases: string;
  /** Exists once the proxy listens for this run. */
  ready: string;
}

export const PROXY_SOCKET = "proxy.sock";

export function grantPaths(directory: string): GrantPaths {
  return {
    outbound: `${directory}/out`,
    inbound: `${directory}/in`,
    leases: `${directory}/leases`,
    ready: `${directory}/ready`,
  };
}
