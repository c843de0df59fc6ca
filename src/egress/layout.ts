import { createHash } from "node:crypto";
import type { GrantRequest, NetworkGrant } from "../domain/sandbox.ts";
import { grantPaths } from "../os/grant-paths.ts";

/** Within the proxy's directory, where it runs: a relative path keeps a socket's name short under any HOME. */
export const FILES = {
  settings: "settings.json",
  /** The copy that a runner gets. */
  program: "proxy.mjs",
  grants: "grants",
  runs: "runs",
  log: "proxy.log",
  errors: "proxy.err",
  supervisor: "supervisor.pid",
  lock: "proxy.lock",
  npmRegistry: "npm-registry.json",
};

export interface ListSource {
  /** Where the rules come from, for messages. */
  name: string;
  /** Given for a file that the proxy can read itself, and so follow. Otherwise `text` counts. */
  path?: string;
  text: string;
}

/** Written by crew with every grant, so the latest crew's settings hold. */
export interface ProxySettings {
  lists: ListSource[];
  ports: number[];
  allowPrivate: boolean;
  dnsTtlMs: number;
  idleTimeoutMs: number;
  maxSockets: number;
  /** `sandbox.hostPorts`. An older crew writes none. */
  hostPorts?: readonly number[];
  /** The addresses of the package registries that the user's settings name. */
  registries: string[];
  /** Whether those settings leave the main registry to npm. */
  asksNpm: boolean;
  /** The proxy that the host itself is behind. */
  upstream: { https?: string; http?: string; except: string[] };
}

export interface GrantFile extends GrantRequest {
  /** The sandbox has no network of its own: it comes to a port, not a socket, and needs no forwarding. */
  sharesNetwork: boolean;
}

export function proxyDirectory(stateDir: string): string {
  return `${stateDir}/egress`;
}

export function grantId(run: string): string {
  return createHash("sha256").update(run).digest("hex").slice(0, 16);
}

export function grantFile(id: string): string {
  return `${FILES.grants}/${id}.json`;
}

export function runDirectory(id: string): string {
  return `${FILES.runs}/${id}`;
}

/** Those that must exist before a sandbox with this grant starts. */
export function grantDirectories({ directory }: NetworkGrant): string[] {
  const { outbound, inbound, leases } = grantPaths(directory);
  return [outbound, inbound, leases];
}

export function deniedFile(id: string): string {
  return `${runDirectory(id)}/denied.json`;
}

export function proxyPortOf({ ports }: GrantRequest): number {
  return ports.first + ports.count;
}
