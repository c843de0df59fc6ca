import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { ListenOptions, Server, Socket } from "node:net";
import { listIfPresent, unlessThrown } from "../../os/files.ts";
import { grantPaths, PROXY_SOCKET } from "../../os/grant-paths.ts";
import { type GrantFile, grantFile, proxyPortOf, runDirectory } from "../layout.ts";
import { openDenials } from "./denials.ts";
import { createForwarder } from "./dev-servers.ts";
import { followFile } from "./followed-file.ts";
import { createHttpProxy } from "./http-proxy.ts";
import { log } from "./log.ts";
import { currentPolicy } from "./policy.ts";

export interface RunService {
  /** Listens where the grant says, and nowhere else. What fails is tried again by the next call. */
  refresh(): void;
  /** When a sandbox of the run was last seen, or last about to start. */
  lastNeededAt(): number;
  close(): void;
}

export function serveRun(id: string): RunService {
  const grant = followFile<GrantFile>(grantFile(id), JSON.parse);
  const paths = grantPaths(runDirectory(id));
  const socketPath = `${paths.outbound}/${PROXY_SOCKET}`;
  const denials = openDenials(id);
  const servers = new Map<string, Server>();
  const connections = new Set<Socket>();
  const reported = new Set<string>();
  let layout: string | undefined;
  let seenAt = 0;

  function listen(where: ListenOptions, create: () => Server): void {
    const key = String(where.path ?? where.port);
    if (servers.has(key)) return;
    if (where.path) rmSync(where.path, { force: true });
    const server = create();
    servers.set(key, server);
    server.on("connection", (socket) => {
      // Counted by run, so that one run cannot starve the others.
      if (connections.size >= (currentPolicy()?.maxSockets ?? 0)) socket.destroy();
      else connections.add(socket.on("close", () => connections.delete(socket)));
    });
    server.on("error", (error) => {
      if (!server.listening) servers.delete(key);
      if (!reported.has(key)) log(`ERROR ticket=${grant()?.ticket} ${error.message}`);
      reported.add(key);
    });
    server.listen(where);
  }

  function markReady(): void {
    if (existsSync(paths.leases)) writeFileSync(paths.ready, "");
  }

  function close(): void {
    for (const server of servers.values()) server.close();
    for (const socket of connections) socket.destroy();
    servers.clear();
    rmSync(paths.ready, { force: true });
  }

  function refresh(): void {
    const run = grant();
    if (run === undefined) return;
    // crew writes the grant first and makes its directories next.
    if (!existsSync(paths.leases)) return void setTimeout(() => grantedAt() > Date.now() - 5000 && refresh(), 10);
    const wasRemoved = servers.has(socketPath) && !existsSync(socketPath);
    if (layout !== JSON.stringify(run.ports) || wasRemoved) close();
    layout = JSON.stringify(run.ports);
    const loopback = (port: number): ListenOptions => ({ host: "127.0.0.1", port });
    listen(run.sharesNetwork ? loopback(proxyPortOf(run)) : { path: socketPath }, () =>
      createHttpProxy(grant, denials).on("listening", markReady),
    );
    if (run.sharesNetwork) return;
    for (let port = run.ports.first; port < proxyPortOf(run); port += 1) {
      listen(loopback(port), () => createForwarder(paths.inbound, port));
    }
  }

  function grantedAt(): number {
    return statSync(grantFile(id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  function lastNeededAt(): number {
    for (const lease of listIfPresent(paths.leases)) {
      const isAlive = unlessThrown(() => process.kill(Number(lease), 0));
      if (isAlive) seenAt = Date.now();
      else rmSync(`${paths.leases}/${lease}`, { force: true });
    }
    return Math.max(seenAt, grantedAt());
  }

  return { refresh, lastNeededAt, close };
}
