import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { defaultFieldResolver, execute, parse, validate } from "graphql";
import { complexity, connection } from "./fake-linear/lists.ts";
import { schema } from "./fake-linear/schema.ts";
import { createWorkspace } from "./fake-linear/workspace.ts";

export type { TicketFields } from "./fake-linear/workspace.ts";

export interface FakeLinearOptions {
  latencyMs?: number;
  /** Pages hold at most this many nodes, whatever was asked. */
  pageLimit?: number;
  /** Requests an hour, as the headers give it. */
  requestLimit?: number;
  /** How far the server's clock is ahead. */
  clockSkewMs?: number;
  /** The first team's states, as name: type. */
  states?: Record<string, string>;
}

export interface Fault {
  /** `fail`: HTTP 500, nothing applied. `hang`: no answer, nothing applied. `drop`: applied, then cut off. */
  kind: "fail" | "hang" | "drop" | "alter";
  /** For `alter`: changes the data of the reply. */
  alter?(data): unknown;
  /** An operation (`Board`, `Probe`, `Write`) or a field (`issueUpdate`, `commentCreate`). Default: any. */
  operation?: string;
  /** Default: once. crew repeats a dropped request once by itself. */
  times?: number;
}

export interface LoggedRequest {
  operation: string;
  fields: string[];
  variables: Record<string, unknown>;
  requestBytes: number;
  responseBytes: number;
  complexity: number;
  at: number;
}

const failure = (message: string, code: string, type?: string) => ({
  errors: [{ message, extensions: { code, type } }],
});

/** A Linear on the loopback, with one project and its team ENG, that really executes GraphQL. */
export async function startFakeLinear(options: FakeLinearOptions = {}) {
  const { pageLimit = 250, requestLimit = 2500, clockSkewMs = 0 } = options;
  const { root, controls, now } = createWorkspace(clockSkewMs);
  controls.addTeam("ENG", options.states);
  const apiKey = "lin_api_dummy0123456789";
  const requests: LoggedRequest[] = [];
  const downloads: { path: string; authorization: string | undefined }[] = [];
  const uploads = new Map<string, { content: Uint8Array | string; headers: object; status: number; open: boolean }>();
  const documents = new Map();
  let faults: Required<Fault>[] = [];
  let latencyMs = options.latencyMs ?? 0;
  let limitedUntil = 0;
  let remaining = requestLimit;
  let refilledAt = now();

  function fieldResolver(source, args, context, info) {
    const value = defaultFieldResolver(source, args, context, info);
    return String(info.returnType).endsWith("Connection!") ? connection(value, args, now(), pageLimit) : value;
  }

  function prepare(query: string) {
    if (!documents.has(query)) {
      const document = parse(query);
      documents.set(query, { document, errors: validate(schema, document), cost: complexity(document) });
    }
    return documents.get(query);
  }

  async function answerQuery(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request);
    const { query, variables = {} } = JSON.parse(body);
    const { document, errors, cost } = prepare(query);
    const [{ name, selectionSet }] = document.definitions;
    const entry = {
      operation: name?.value ?? "",
      fields: selectionSet.selections.map((field) => field.name.value),
      variables,
      requestBytes: Buffer.byteLength(body),
      responseBytes: 0,
      complexity: cost,
      at: Date.now(),
    };
    requests.push(entry);
    remaining = Math.min(requestLimit, remaining + ((now() - refilledAt) * requestLimit) / 3_600_000);
    refilledAt = now();
    if (remaining < 1) limitedUntil = Math.max(limitedUntil, now() + Math.ceil(3_600_000 / requestLimit));
    const limited = now() < limitedUntil;
    if (!limited) remaining -= 1;

    const reply = async (status: number, payload: object) => {
      const json = JSON.stringify(payload);
      entry.responseBytes = Buffer.byteLength(json);
      if (latencyMs > 0) await sleep(Math.max(0, entry.at + latencyMs - Date.now()));
      response.writeHead(status, {
        "content-type": "application/json",
        date: new Date(now()).toUTCString(),
        "x-complexity": cost,
        "x-ratelimit-requests-limit": requestLimit,
        "x-ratelimit-requests-remaining": limited ? 0 : Math.floor(remaining),
        "x-ratelimit-requests-reset": limited ? limitedUntil : now() + 3_600_000,
        "x-ratelimit-complexity-limit": 3_000_000,
        "x-ratelimit-complexity-remaining": 3_000_000 - cost,
        "x-ratelimit-complexity-reset": now() + 3_600_000,
      });
      response.end(json);
    };
    if (request.headers.authorization !== apiKey) {
      return reply(401, failure("Authentication required", "AUTHENTICATION_ERROR", "authentication error"));
    }
    if (limited) return reply(400, failure("Rate limit exceeded", "RATELIMITED"));
    if (errors.length > 0) return reply(400, failure(errors[0].message, "GRAPHQL_VALIDATION_FAILED"));
    if (cost > 10_000) return reply(400, failure(`Query too complex: ${cost}`, "INPUT_ERROR", "invalid input"));

    const names = ["", entry.operation, ...entry.fields];
    const fault = faults.find(({ operation, times }) => times > 0 && names.includes(operation));
    if (fault) fault.times -= 1;
    if (fault?.kind === "hang") return;
    if (fault?.kind === "fail") return reply(500, failure("Internal error", "INTERNAL_ERROR", "internal error"));
    const result = await execute({ schema, document, rootValue: root, variableValues: variables, fieldResolver });
    fault?.alter?.(result.data);
    return fault?.kind === "drop" ? response.destroy() : reply(200, result);
  }

  function answerDownload({ url: path = "", headers: { authorization } }: IncomingMessage, response: ServerResponse) {
    downloads.push({ path, authorization });
    const upload = uploads.get(path);
    if (!upload) response.writeHead(404).end();
    else if (!upload.open && authorization !== apiKey) response.writeHead(401).end();
    else response.writeHead(upload.status, { ...upload.headers }).end(upload.content);
  }

  const server = createServer((request, response) => {
    if (request.method === "GET") answerDownload(request, response);
    else answerQuery(request, response).catch((error) => response.writeHead(400).end(String(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    /** For `linear.apiUrl`. */
    url: `${origin}/graphql`,
    apiKey,
    projectSlug: "shop-5152195762f3",
    requests,
    downloads,
    ...controls,
    /** Gives the URL to put in a description. An `open` upload needs no key. */
    addUpload(content: Uint8Array | string, { type = "image/png", redirectTo = "", open = false } = {}) {
      const path = `/uploads/${randomUUID()}`;
      const headers = redirectTo ? { location: redirectTo } : { "content-type": type };
      uploads.set(path, { content, headers, status: redirectTo ? 302 : 200, open });
      return origin + path;
    },
    inject(fault: Fault) {
      faults.push({ operation: "", times: 1, ...fault });
    },
    clearFaults() {
      faults = [];
      limitedUntil = 0;
    },
    /** Answers HTTP 400 RATELIMITED for this long. */
    rateLimit(durationMs: number) {
      limitedUntil = now() + durationMs;
    },
    setLatency(milliseconds: number) {
      latencyMs = milliseconds;
    },
    async close() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

export type FakeLinear = Awaited<ReturnType<typeof startFakeLinear>>;
