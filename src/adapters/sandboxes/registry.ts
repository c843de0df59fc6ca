import type { SandboxConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import type { HostTraits, Sandbox } from "../../domain/sandbox.ts";
import { openBubblewrap } from "./bubblewrap/bubblewrap.ts";
import { openNone } from "./none.ts";
import { openSafehouse } from "./safehouse/safehouse.ts";

const SANDBOXES = { bubblewrap: openBubblewrap, safehouse: openSafehouse, none: openNone };

/** `hidden` stays invisible wherever it is. A missing tool is no error here: `check()` reports it. */
export async function openSandbox(
  host: Host,
  config: SandboxConfig,
  hidden: readonly string[],
  traits?: HostTraits,
): Promise<Sandbox> {
  const native = host.platform === "darwin" ? "safehouse" : "bubblewrap";
  return SANDBOXES[config.kind === "auto" ? native : config.kind](host, config, hidden, traits);
}

export { CERTIFICATE_VARIABLES, TOOLCHAIN_VARIABLES } from "./common/environment.ts";
export { UNOPENED } from "./unopened.ts";
