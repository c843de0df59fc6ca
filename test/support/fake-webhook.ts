import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Machine } from "./machine.ts";

export const TOKEN = "Zq8xT2vLp0RbN7cWm4Ks9Hd3";
const PATHS = { slack: `/services/T01/B02/${TOKEN}`, discord: `/api/webhooks/12345/${TOKEN}`, ntfy: `/${TOKEN}` };
export type Kind = keyof typeof PATHS;

/** What each service shows of a request, or undefined if its documentation has it refused or turned into a file. */
const SHOWN: Record<Kind, (body: string, query: URLSearchParams) => string | undefined> = {
  slack(body) {
    const { text } = JSON.parse(body);
    return text && text.length <= 4000
      ? text.replace(/&(lt|gt|amp);/g, (_, name) => ({ lt: "<", gt: ">", amp: "&" })[name])
      : undefined;
  },
  discord(body) {
    const { content } = JSON.parse(body);
    return content && content.length <= 2000 ? content.replace(/\\([^\w\s]|_)/g, "$1") : undefined;
  },
  ntfy(body, query) {
    const fits = Buffer.byteLength(body) < 4096 && Buffer.byteLength(query.get("title") ?? "") <= 1024;
    return fits ? [query.get("title"), body, query.get("click")].filter(Boolean).join("\n") : undefined;
  },
};

type Answer = { status: number; headers?: Record<string, string>; body?: string } | "drop";

/** A loopback server in the place of one service. `answers` are given first, one to a request, and show nothing. */
export async function startFakeWebhook(machine: Machine, kind: Kind) {
  const requests: { body: string; query: URLSearchParams; authorization?: string; at: number }[] = [];
  const shown: string[] = [];
  const answers: Answer[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
    const body = await text(request);
    requests.push({ body, query, authorization: request.headers.authorization, at: Date.now() });
    const answer = answers.shift();
    if (answer === "drop") return request.socket.destroy();
    if (answer) return response.writeHead(answer.status, answer.headers).end(answer.body);
    const isRight = request.method === "POST" && pathname === PATHS[kind];
    const message = isRight ? SHOWN[kind](body, query) : undefined;
    if (message) shown.push(message);
    response.writeHead(message ? 200 : 400).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function close() {
    server.close();
    server.closeAllConnections();
  }
  machine.onDispose(close);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATHS[kind]}`,
    requests,
    shown,
    answers,
    close,
  };
}
