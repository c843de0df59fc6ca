import { CrewError } from "../../../domain/errors.ts";
import { Budget } from "./budget.ts";
import { classify, type GraphqlError, isRateLimit } from "./errors.ts";
import { exchange, type HttpResponse } from "./http.ts";
import { type ApiKey, findApiKey } from "./key.ts";
import { PROBE, PROBE_WITH_CLAIMS } from "./queries.ts";
import type { Page } from "./shapes.ts";

type Variables = Record<string, unknown>;

const DEFAULT_TIMEOUT_MS = 20_000;
const ANSWER_BYTE_LIMIT = 128 * 1024 * 1024;

function parseAnswer(body: Buffer): { data?: unknown; errors: GraphqlError[] } {
  try {
    const { data, errors } = JSON.parse(body.toString());
    return { data, errors: Array.isArray(errors) ? errors : [] };
  } catch {
    return { errors: [] };
  }
}

export class LinearClient {
  readonly budget = new Budget();
  readonly url: URL;
  readonly key: ApiKey;
  readonly timeoutMs: number;

  constructor(config: { apiUrl: string; apiKeyFile?: string | undefined }, env: NodeJS.ProcessEnv) {
    this.url = new URL(config.apiUrl);
    if (this.url.protocol !== "https:" && !/^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(this.url.origin)) {
      throw new CrewError(`linear.apiUrl would send the key unencrypted to ${this.url.host}`, {
        kind: "input",
        remedy: "Use an https URL.",
      });
    }
    this.key = findApiKey(config.apiKeyFile, env);
    this.timeoutMs = Number(env.GROUNDCREW_TRACKER_TIMEOUT_MS) || DEFAULT_TIMEOUT_MS;
  }

  /** All of the data or an error, never a part. */
  async request<Data>(query: string, variables: Variables = {}): Promise<Data> {
    this.budget.refuseWhileBlocked();
    const { status, headers, body } = await this.#post(JSON.stringify({ query, variables }));
    this.budget.record(headers, query === PROBE || query === PROBE_WITH_CLAIMS);
    const { data, errors } = parseAnswer(body);
    if (status === 200 && data && errors.length === 0) return data as Data;
    if (isRateLimit(status, errors)) {
      this.budget.block(headers);
      this.budget.refuseWhileBlocked();
    }
    throw classify(status, errors, this.key.source);
  }

  /** Every node of the list that `query` calls `page`, continuing from `first` if that is already at hand. */
  async all<Node>(query: string, variables: Variables, first?: Page<Node>): Promise<Node[]> {
    const nodes: Node[] = [];
    for (let page = first, after: string | undefined; ; page = undefined) {
      page ??= await this.#page<Node>(query, { ...variables, after });
      nodes.push(...page.nodes);
      if (!page.pageInfo.hasNextPage) return nodes;
      if (!page.pageInfo.endCursor || page.pageInfo.endCursor === after) {
        throw new CrewError("Linear's paging did not advance", { kind: "unavailable" });
      }
      after = page.pageInfo.endCursor;
    }
  }

  async #page<Node>(query: string, variables: Variables): Promise<Page<Node>> {
    type Paged = { page: Page<Node> };
    const data = await this.request<Paged | { owner: Paged }>(query, variables);
    return "owner" in data ? data.owner.page : data.page;
  }

  async #post(body: string): Promise<HttpResponse> {
    const headers = { authorization: this.key.value, "content-type": "application/json" };
    const request = { headers, body, timeoutMs: this.timeoutMs, byteLimit: ANSWER_BYTE_LIMIT };
    try {
      return await exchange(this.url, request);
    } catch (error) {
      // A kept-alive connection can be closed just as it is reused. Every request here is safe to repeat.
      if (((error as Error).cause as NodeJS.ErrnoException | undefined)?.code !== "ECONNRESET") throw error;
      return exchange(this.url, request);
    }
  }
}
