import type { Agent } from "node:https";
import { badInput } from "../domain/errors.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function isExcepted({ hostname, port }: URL, list: string): boolean {
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const [, name = "", onlyPort] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
      const matches = name === "*" || hostname === name || (name !== "" && hostname.endsWith(`.${name}`));
      return matches && (onlyPort === undefined || onlyPort === (port || "443"));
    });
}

/** The proxy that `HTTPS_PROXY` and `NO_PROXY` choose for an address. As in curl, the lower-case names win. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const written = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  if (!written || url.protocol !== "https:" || LOOPBACK.test(url.hostname)) return undefined;
  if (isExcepted(url, env.no_proxy || env.NO_PROXY || "")) return undefined;
  const address = written.includes("://") ? written : `http://${written}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value may hold a password, so it is not shown.
  throw badInput(
    "HTTPS_PROXY is not the address of an http or https proxy",
    `Write it as http://host:port, or add ${url.hostname} to NO_PROXY.`,
  );
}

const agents = new Map<string, Agent>();

/** Keeps connections alive through tunnels, so the proxy sees a request's host and nothing else of it. */
export function tunnelAgent(proxy: URL, timeoutMs: number): Agent {
  const known = agents.get(proxy.href);
  if (known) return known;
  // An `import` would read every lazy export of these modules, and so load `fetch`.
  const https = process.getBuiltinModule("node:https");
  const transport = proxy.protocol === "https:" ? https : process.getBuiltinModule("node:http");
  const login = process.getBuiltinModule("node:querystring").unescape(`${proxy.username}:${proxy.password}`);
  const authorization = proxy.username && { "proxy-authorization": `Basic ${Buffer.from(login).toString("base64")}` };
  const agent = new https.Agent({ keepAlive: true, timeout: 5000 });
  agent.createConnection = ({ host, port, servername }, done): undefined => {
    const path = `${host}:${port}`;
    const headers = { host: path, ...authorization };
    // Without a name of its own, the proxy's certificate would be checked against the Host header.
    const own = { servername: process.getBuiltinModule("node:net").isIP(proxy.hostname) ? "" : proxy.hostname };
    const fail = (error: Error): void => done?.(error, undefined as never);
    transport
      .request(proxy.origin, { method: "CONNECT", path, headers, agent: false, timeout: timeoutMs, ...own })
      .on("timeout", function (this: { destroy(error: Error): void }) {
        this.destroy(new Error("it did not answer"));
      })
      .on("error", fail)
      .on("connect", ({ statusCode }, socket) => {
        socket.setTimeout(0);
        if (statusCode === 200) {
          return done?.(null, process.getBuiltinModule("node:tls").connect({ socket, host: host ?? "", servername }));
        }
        socket.destroy();
        fail(new Error(`it answered HTTP ${statusCode}${statusCode === 407 ? ", so it needs a valid login" : ""}`));
      })
      .end();
  };
  agents.set(proxy.href, agent);
  return agent;
}
