import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { Environment, ExecResult, Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { unlessThrown } from "../../../os/files.ts";
import { oneLine } from "../../../os/text.ts";

export const TIMEOUT_MS = 60_000;
export const INSTALL_REMEDY = "Install the GitHub CLI from https://cli.github.com, then run `gh auth login`.";
const DEFAULT_WAIT_MS = 60_000;
const TRANSIENT = /went wrong|timeout/i;
const EXIT_NOT_LOGGED_IN = 4;
const EXIT_NOT_INSTALLED = 127;

const replyBody = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .array(z.object({ type: z.string().optional(), message: z.string(), path: z.array(z.unknown()).optional() }))
    .catch([]),
  message: z.string().optional(),
});

export interface Request {
  query: string;
  variables: Record<string, unknown>;
}

/** GraphQL answers what it can, so there may be both data and complaints. */
export interface Answer {
  data: Record<string, unknown>;
  complaint: string;
  /** The paths of the fields that were not answered. */
  refused: unknown[][];
}

interface Reply {
  status: number;
  headers: Map<string, string>;
  json: unknown;
  body: z.infer<typeof replyBody> | undefined;
}

/** The server is named by `GH_HOST` because `--hostname` refuses a port. */
export function ghVariables(server: string): Environment {
  return {
    GH_HOST: server,
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    GH_FORCE_TTY: "",
    GH_DEBUG: "0",
    NO_COLOR: "1",
    CLICOLOR_FORCE: "0",
  };
}

function parseReply(output: string): Reply | undefined {
  const match = /^HTTP\/\S+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(output);
  if (match === null) return undefined;
  const lines = [...(match[2] ?? "").matchAll(/^([^:\n]+): *(.*)/gm)];
  const headers = new Map(lines.map(([, name = "", value = ""]) => [name.toLowerCase(), value]));
  const json = unlessThrown((): unknown => JSON.parse(output.slice(match[0].length)));
  return { status: Number(match[1]), headers, json, body: replyBody.safeParse(json).data };
}

function notLoggedIn(server: string): CrewError {
  return new CrewError(`gh is not logged in to ${server}, or its token was refused`, {
    remedy: `Run \`gh auth login --hostname ${server}\`, or correct the token in the environment, which overrides that login.`,
  });
}

function withoutReply(server: string, result: ExecResult): CrewError {
  if (result.exitCode === EXIT_NOT_INSTALLED) return new CrewError("gh is not installed", { remedy: INSTALL_REMEDY });
  if (result.exitCode === EXIT_NOT_LOGGED_IN) return notLoggedIn(server);
  return new CrewError(`gh could not reach ${server}: ${oneLine(describeFailure(result))}`, { kind: "unavailable" });
}

function retryAt(headers: Reply["headers"]): number {
  const now = Date.now();
  const wait = Number(headers.get("retry-after")) * 1000;
  if (wait > 0) return now + wait;
  // Every reply names the hourly reset, which says nothing about a secondary limit.
  const reset = Number(headers.get("x-ratelimit-reset")) * 1000;
  return headers.get("x-ratelimit-remaining") === "0" && reset > now ? reset : now + DEFAULT_WAIT_MS;
}

/** Throws when the login or the rate limit is at fault. */
function complaintOf(server: string, { status, headers, body }: Reply): string {
  const errors = body?.errors ?? [];
  const complaint = oneLine(body?.message ?? [...new Set(errors.map(({ message }) => message))].join("; "));
  // A caller without a token is told that its allowance of nothing is used up.
  if (status === 401 || headers.get("x-ratelimit-limit") === "0") throw notLoggedIn(server);
  if (
    status === 429 ||
    errors.some(({ type }) => type?.startsWith("RATE_LIMIT")) ||
    /rate limit|submitted too quickly|abuse detection/i.test(complaint)
  ) {
    throw new CrewError(`The rate limit of ${server} is reached`, { kind: "rate-limited", retryAt: retryAt(headers) });
  }
  return complaint;
}

function failureOf(server: string, { status, body }: Reply, complaint: string): CrewError {
  const isTransient = status >= 500 || (status === 200 && (body === undefined || TRANSIENT.test(complaint)));
  return new CrewError(`${server} answered HTTP ${status}: ${complaint || "the reply could not be read"}`, {
    kind: isTransient ? "unavailable" : "failed",
  });
}

/** The request travels on stdin, so none of its text becomes an argument. */
async function call(host: Host, server: string, args: string[], body: object | undefined): Promise<Reply> {
  const result = await host.exec(
    { argv: ["gh", "api", ...args, "--include", ...(body ? ["--input", "-"] : [])], env: ghVariables(server) },
    { input: body && JSON.stringify(body), timeoutMs: TIMEOUT_MS },
  );
  const reply = result.timedOut ? undefined : parseReply(result.stdout);
  if (reply === undefined) throw withoutReply(server, result);
  return reply;
}

export async function ask(host: Host, server: string, request: Request): Promise<Answer> {
  const reply = await call(host, server, ["graphql"], request);
  const complaint = complaintOf(server, reply);
  const { status, body } = reply;
  if (status !== 200 || !body?.data) throw failureOf(server, reply, complaint);
  return { data: body.data, complaint, refused: body.errors.map(({ path = [] }) => path) };
}

/** For what GraphQL lacks. A refusal that asking again would not change is an answer, and no error. */
export async function rest(
  host: Host,
  server: string,
  method: "GET" | "POST",
  path: string,
  body?: object,
): Promise<{ body?: unknown; refusal?: string }> {
  const reply = await call(host, server, [path, "--method", method], body);
  const complaint = complaintOf(server, reply);
  if (reply.status >= 500) throw failureOf(server, reply, complaint);
  return reply.status < 300 ? { body: reply.json } : { refusal: complaint || `HTTP ${reply.status}` };
}

/** `failure` opens the error's message when the answer lacks what `shape` asks for. */
export function read<T>({ data, complaint }: Answer, shape: z.ZodType<T>, failure: string, remedy?: string): T {
  const parsed = shape.safeParse(data);
  if (parsed.success) return parsed.data;
  const kind = TRANSIENT.test(complaint) ? "unavailable" : "failed";
  throw new CrewError(`${failure}: ${complaint || "GitHub's answer was incomplete"}`, { kind, remedy });
}
