import type { IncomingHttpHeaders } from "node:http";
import { CrewError } from "../domain/errors.ts";
import { proxyFor, tunnelAgent } from "./proxy.ts";

export interface HttpRequest {
  headers: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  timeoutMs: number;
  byteLimit: number;
  /** Names the proxy, if there is one. */
  env: NodeJS.ProcessEnv;
  /** Called once all of the request has left, after which the server may have acted on it whatever goes wrong. */
  onSent?(): void;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Node's own client, whose default agent keeps connections alive: loading `fetch` adds 25 ms. */
export function exchange(url: URL, options: HttpRequest): Promise<HttpResponse> {
  const { headers, body, timeoutMs, byteLimit, env } = options;
  // An `import` would read every lazy export of the module, and so load `fetch` after all.
  const transport =
    url.protocol === "http:" ? process.getBuiltinModule("node:http") : process.getBuiltinModule("node:https");
  return new Promise((resolve, reject) => {
    const proxy = proxyFor(url, env);
    const agent = proxy && tunnelAgent(proxy, timeoutMs);
    const route = proxy ? ` through the proxy ${proxy.host} (HTTPS_PROXY)` : "";
    const request = transport.request(url, { method: body === undefined ? "GET" : "POST", headers, agent });
    const fail = (message: string, cause?: unknown): void => {
      clearTimeout(deadline);
      reject(new CrewError(message, { kind: "unavailable", cause }));
      request.destroy();
    };
    const broken = (error: NodeJS.ErrnoException): void =>
      fail(`Could not reach ${url.host}${route}: ${error.message || error.code}`, error);
    const deadline = setTimeout(
      () => fail(`${url.host} did not answer${route} within ${timeoutMs / 1000} s`),
      timeoutMs,
    );
    request.on("error", broken).on("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("error", broken).on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > byteLimit) fail(`The answer from ${url.host} is over ${byteLimit / 1024 / 1024} MiB`);
      });
      response.on("end", () => {
        clearTimeout(deadline);
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) });
      });
    });
    request.end(body, options.onSent);
  });
}
