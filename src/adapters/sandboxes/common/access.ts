import type { SandboxConfig } from "../../../domain/config.ts";
import type { NetworkGrant, PathAccess } from "../../../domain/sandbox.ts";
import { grantPaths } from "../../../os/grant-paths.ts";
import { expandHome } from "../../../os/paths.ts";
import { quote } from "../../../os/shell.ts";

export function isWithin(path: string, directory: string): boolean {
  return path.startsWith(directory) && (directory === "/" || (path[directory.length] ?? "/") === "/");
}

export function withConfiguredPaths<Access extends PathAccess>(
  access: Access,
  config: SandboxConfig,
  home: string,
): Access {
  return {
    ...access,
    readable: [...config.readable.map((path) => expandHome(path, home)), ...access.readable],
    writable: [...config.writable.map((path) => expandHome(path, home)), ...access.writable],
  };
}

/** Shell text that keeps the proxy running for as long as the shell's process lasts. */
export function takeLease(network: NetworkGrant): string {
  return `true >${quote(grantPaths(network.directory).leases)}/$$`;
}
