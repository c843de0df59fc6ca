import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import { unlessThrown } from "../../../os/files.ts";
import { exchange, type HttpResponse } from "../../../os/http.ts";
import { Budget } from "./budget.ts";
import { classify, graphqlError, isRateLimit } from "./errors.ts";
import { type ApiKey, findApiKey } from "./key.ts";
import type { LinearConfig } from "./options.ts";
import { type Page, pageOf } from "./shapes.ts";

type Variables = Record<string, unknown>;

const DEFAULT_TIMEOUT_MS = 20_000;
const ANSWER_BYTE_LIMIT = 128 * 1024 * 1024;

const envelope = z.object({ data: z.unknown().optional(), errors: z.array(graphqlError).nullish() });

function validated<Data>(shape: z.ZodType<Data>, data: unknown): Data {
  // Compiling parsers would cost a launch 3 ms, and save nothing even on a large board.
  const result = shape.safeParse(data, { jitless: true });
  if (result.success) return result.data;
  const [{ path = [], message = "" } = {}] = result.error.issues;
  throw new CrewError(`Linear's answer is not what crew expects at ${["data", ...path].join(".")}: ${message}`, {
    kind: "unavailable",
    remedy: "If it lasts, check linear.apiUrl and update crew.",
  });
}

export class LinearClient {
  readonly budget = new Budget();
  readonly url: URL;
  readonly key: ApiKey;
  readonly timeoutMs: number;
  readonly env: NodeJS.ProcessEnv;

  constructor(config: Pick<LinearConfig, "apiUrl" | "apiKeyFile">, env: NodeJS.ProcessEnv) {
    this.url = new URL(config.apiUrl);
    this.env = env;
    this.key = findApiKey(config.apiKeyFile, env);
    this.timeoutMs = Number(env.GROUNDCREW_TRACKER_TIMEOUT_MS) || DEFAULT_TIMEOUT_MS;
  }

  /** All of the data or an error, never a part. */
  async request<Data>(query: string, shape: z.ZodType<Data>, variables: Variables = {}): Promise<Data> {
    this.budget.refuseWhileBlocked();
    const { status, headers, body } = await this.#post(JSON.stringify({ query, variables }));
    this.budget.record(headers, query.startsWith("query Probe("));
    const answer = unlessThrown(() => envelope.parse(JSON.parse(body.toString()), { jitless: true })) ?? {};
    const errors = answer.errors ?? [];
    if (status === 200 && answer.data && errors.length === 0) return validated(shape, answer.data);
    if (isRateLimit(status, errors)) {
      this.budget.block(headers);
      this.budget.refuseWhileBlocked();
    }
    throw classify(status, errors, this.key.source);
  }

  /** Every node of the list that `query` calls `page`, continuing from `first` if that is already at hand. */
  async all<Node>(query: string, node: z.ZodType<Node>, variables: Variables, first?: Page<Node>): Promise<Node[]> {
    const nodes: Node[] = [];
    for (let page = first, after: string | undefined; ; page = undefined) {
      page ??= await this.#page(query, node, { ...variables, after });
      nodes.push(...page.nodes);
      if (!page.pageInfo.hasNextPage) return nodes;
      if (!page.pageInfo.endCursor || page.pageInfo.endCursor === after) {
        throw new CrewError("Linear's paging did not advance", { kind: "unavailable" });
      }
      after = page.pageInfo.endCursor;
    }
  }

  async #page<Node>(query: string, node: z.ZodType<Node>, variables: Variables): Promise<Page<Node>> {
    // A list that belongs to one thing comes inside `owner`.
    const shape = z.preprocess((data: { owner?: unknown }) => data.owner ?? data, z.object({ page: pageOf(node) }));
    return (await this.request(query, shape, variables)).page;
  }

  async #post(body: string): Promise<HttpResponse> {
    const headers = { authorization: this.key.value, "content-type": "application/json" };
    const request = { headers, body, timeoutMs: this.timeoutMs, byteLimit: ANSWER_BYTE_LIMIT, env: this.env };
    try {
      return await exchange(this.url, request);
    } catch (error) {
      // A kept-alive connection can be closed just as it is reused. Every request here is safe to repeat.
      if (((error as Error).cause as NodeJS.ErrnoException | undefined)?.code !== "ECONNRESET") throw error;
      return exchange(this.url, request);
    }
  }
}
