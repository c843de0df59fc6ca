import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type RequestOptions,
  request,
  type Server,
  type ServerResponse,
  STATUS_CODES,
} from "node:http";
import { connect, isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { denialCause, explainDenial } from "../../domain/denial.ts";
import { portOf } from "../../os/npmrc.ts";
import type { GrantFile } from "../layout.ts";
import { normalizeHost } from "../rules.ts";
import type { Denials } from "./denials.ts";
import { log } from "./log.ts";
import { currentPolicy, type Destination, decide, isHostPort } from "./policy.ts";
import { splice } from "./splice.ts";

type Refuse = (status: number, reason: string) => void;
type Route = Destination & { address: string; upstream?: URL };

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/;

function endToEnd(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

function viaUpstream(upstream: URL, path: string, headers: OutgoingHttpHeaders): RequestOptions {
  const login = Buffer.from(decodeURIComponent(`${upstream.username}:${upstream.password}`)).toString("base64");
  return {
    host: normalizeHost(upstream.hostname),
    port: portOf(upstream),
    path,
    headers: { ...headers, ...(upstream.username && { "proxy-authorization": `Basic ${login}` }) },
  };
}

function openTunnel({ host, port, address, upstream }: Route): Promise<Socket> {
  // A pool keeps its connections to a database open and silent.
  const timeout = isHostPort({ host, port }) ? 0 : currentPolicy()?.idleTimeoutMs;
  return new Promise((resolve, reject) => {
    const adopt = (socket: Socket): Socket =>
      socket.on("error", reject).setTimeout(timeout ?? 0, () => socket.destroy(new Error("timed out")));
    if (upstream === undefined) {
      const socket = adopt(connect({ host: address, port, allowHalfOpen: true, noDelay: true }));
      socket.on("connect", () => resolve(socket));
      return;
    }
    const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
    request({ ...viaUpstream(upstream, authority, { host: authority }), method: "CONNECT", agent: false })
      .on("socket", adopt)
      .on("error", reject)
      .on("connect", (response, socket, head) => {
        socket.unshift(head);
        if (response.statusCode === 200) resolve(socket);
        else socket.destroy(new Error(`the upstream proxy answered ${response.statusCode}`));
      })
      .end();
  });
}

/** The proxy as one run sees it. */
export function createHttpProxy(grant: () => GrantFile | undefined, denials: Denials): Server {
  /** Notes why a host was not reached, and gives the answer's text. */
  function report({ host, port }: Destination, reason: string): string {
    denials.add({ host, port }, reason);
    // Only a person should decide to allow a host, so the agent is not told how.
    if (denialCause({ host, port, reason }) === "unlisted") return reason;
    const { why, remedy } = explainDenial({ host, port, reason });
    return `${reason}\ncrew: ${why === reason ? "" : `${why}; `}${remedy}`;
  }

  const unreachable = (route: Route, error: Error): Error =>
    new Error(report(route, `it is allowed, but the connection failed (${error.message})`));

  async function admit(method: string, name: string, port: number, refuse: Refuse): Promise<Route | undefined> {
    const run = grant();
    const host = normalizeHost(name);
    if (run === undefined || host === undefined) {
      refuse(403, run ? "empty or invalid host" : "this run has ended");
      return undefined;
    }
    const verdict = await decide(run.hosts, { host, port }, method === "CONNECT");
    const fields = `ticket=${run.ticket} method=${method} host=${host} port=${port}`;
    if ("reason" in verdict) {
      log(`DENY ${fields} reason=${verdict.reason}`);
      refuse(403, report({ host, port }, verdict.reason));
      return undefined;
    }
    log(`ALLOW ${fields} address=${verdict.address}`);
    return { host, port, ...verdict };
  }

  async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer, refuse: Refuse): Promise<void> {
    const [, name = "", port] = /^(.*):(\d{1,5})$/.exec(incoming.url ?? "") ?? [];
    if (port === undefined) return refuse(400, "CONNECT needs host:port");
    const route = await admit("CONNECT", name, Number(port), refuse);
    if (route === undefined) return;
    const server = await openTunnel(route).catch((error: Error) => Promise.reject(unreachable(route, error)));
    denials.clear(route);
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    server.write(head);
    splice(client, server);
  }

  async function relay(incoming: IncomingMessage, response: ServerResponse, refuse: Refuse): Promise<void> {
    const url = URL.canParse(incoming.url ?? "") ? new URL(incoming.url ?? "") : undefined;
    if (url?.protocol !== "http:") return refuse(400, "a proxy request needs an http:// URL, or CONNECT");
    const route = await admit(incoming.method ?? "GET", url.hostname, portOf(url), refuse);
    if (route === undefined) return;
    // The Host header is the checked one, so that a shared server cannot be asked for another site.
    const headers = { ...endToEnd(incoming.headers), host: url.host };
    const path = `${url.pathname}${url.search}`;
    const target = route.upstream
      ? viaUpstream(route.upstream, `${url.origin}${path}`, headers)
      : { host: route.address, port: route.port, path, headers };
    const outgoing = request({ ...target, method: incoming.method, agent: false });
    outgoing.setTimeout(currentPolicy()?.idleTimeoutMs ?? 0, () => outgoing.destroy(new Error("timed out")));
    response.on("close", () => outgoing.destroy());
    incoming.pipe(outgoing);
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on("response", resolve).on("error", (error: NodeJS.ErrnoException) => {
        reject(error.syscall === "connect" ? unreachable(route, error) : error);
      });
    });
    denials.clear(route);
    response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
    answer.on("error", () => response.destroy()).pipe(response);
  }

  return createServer({ requestTimeout: 0 })
    .on("request", (incoming, response) => {
      const refuse: Refuse = (status, reason) => {
        response.writeHead(status, { "content-type": "text/plain" }).end(`${reason}\n`);
      };
      relay(incoming, response, refuse).catch((error: Error) => refuse(502, error.message));
    })
    .on("connect", (incoming, client, head) => {
      const refuse: Refuse = (status, reason) => {
        const headers = `Content-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(reason) + 1}`;
        client.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${reason}\n`, () =>
          client.destroy(),
        );
      };
      client.on("error", () => client.destroy());
      tunnel(incoming, client, head, refuse).catch((error: Error) => refuse(502, error.message));
    });
}
