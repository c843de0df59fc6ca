import type { Check } from "./check.ts";
import type { Command, PreparedCommand } from "./host.ts";

export interface PortBlock {
  first: number;
  count: number;
}

/** A run's way to the proxy, and the proxy's way to the run's dev servers. */
export interface NetworkGrant {
  /** On the host. It holds the run's sockets. */
  directory: string;
  /** The run's proxy port on the host's loopback, for a sandbox that shares the host's network. */
  proxyPort: number;
  /** Ports inside the sandbox that the host's loopback can reach. */
  ports: PortBlock | undefined;
  /** Those that the command's own services listen on. */
  servicePorts?: number[];
}

/** Paths need not exist. A deeper path's rule beats that of a directory above it. */
export interface PathAccess {
  readable: string[];
  writable: string[];
  /** Read-only files shown over others, inside the sandbox only. Needs `Sandbox.canMount`. */
  overlays: { source: string; target: string }[];
  /** Stay unwritable although they are inside something writable. */
  protected: string[];
  /** A run's layers over the shared folders in its worktree, if it has any. Needs `Sandbox.canMount`. */
  layers?: { directory: string; worktree: string; writable: boolean };
}

export interface SandboxPolicy extends PathAccess {
  /** Kept between the run's commands, and seen in place of HOME where the sandbox can mount. Else a throw-away. */
  home?: string;
  /** Where to show the run's package caches, which are among its `layers`. */
  cacheMount?: string;
  /** A writable directory shown in place of another. Needs `Sandbox.canMount`. */
  standIn?: { source: string; target: string };
  /** Without one there is no network. */
  network?: NetworkGrant;
  /** A directory out of the command's reach, for the files that `wrap` needs. */
  controlDir: string;
  /** The agent's shell text, for a sandbox that grants by program or that the text already starts with. */
  agentCommand?: string;
}

export interface HostTraits {
  /** Its provider enforces the allow-list, so a command with a grant shares the host's network and needs no proxy. */
  hasNetworkPolicy?: boolean;
}

export interface Sandbox {
  readonly kind: string;
  readonly canMount: boolean;
  /** Whether the network is limited to the allow-list, so that a run needs a grant. */
  readonly usesProxy: boolean;
  /**
   * The result has `cleanEnv`: what any toolchain needs (but TERM, which the terminal gives), the names in
   * `sandbox.env`, and `command.env`. The user's toolchains and configured paths are added to the policy.
   */
  wrap(command: Command, policy: SandboxPolicy): PreparedCommand;
  /** Really runs something confined. A failure means that no worktree may be made. */
  check(): Promise<Check>;
}

export type DenialCause = "unlisted" | "port" | "dns" | "private" | "other";

/** A host that a sandbox could not reach. */
export interface DeniedHost {
  host: string;
  port: number;
  reason: string;
  count: number;
  lastAt: number;
  /** These two are added for the view; the proxy gives only `reason`. */
  cause?: DenialCause;
  remedy?: string;
}

export interface GrantRequest {
  run: string;
  ticket: string;
  /** Allowed for this run on top of the lists: what its agent needs. */
  hosts: readonly string[];
  /** The run's own: the proxy takes the port after the block. */
  ports: PortBlock;
}

/** The allow-list proxy of one host. */
export interface Egress {
  /** Starts the proxy if need be. Safe to repeat; call it before each sandbox that needs the network. */
  grant(request: GrantRequest): Promise<NetworkGrant>;
  /** What `grant` will give, where a sandbox may be started without waiting a round trip for it. */
  foresee?(request: GrantRequest): NetworkGrant | undefined;
  revoke(run: string): Promise<void>;
  /** Passes the present allow-list to a host that cannot read the user's files itself. */
  refresh(): Promise<void>;
  denied(run: string): Promise<DeniedHost[]>;
  check(): Promise<Check[]>;
}
