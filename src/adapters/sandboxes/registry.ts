import type { SandboxConfig } from "../../model/config.ts";
import type { Host } from "../../model/host.ts";
import type { Sandbox } from "../../model/sandbox.ts";
import { openBubblewrap } from "./bubblewrap/bubblewrap.ts";
import { openNone } from "./none.ts";
import { openSafehouse } from "./safehouse/safehouse.ts";

const SANDBOXES = { bubblewrap: openBubblewrap, safehouse: openSafehouse, none: openNone };

/** `hidden` stays invisible wherever it is. A missing tool is no error here: `check()` reports it. */
export async function openSandbox(host: Host, config: SandboxConfig, hidden: readonly string[]): Promise<Sandbox> {
  const native = host.platform === "darwin" ? "safehouse" : "bubblewrap";
  return SANDBOXES[config.kind === "auto" ? native : config.kind](host, config, hidden);
}
