import * as z from "zod";
import { badInput, CrewError } from "../../../domain/errors.ts";
import { oneLine } from "../../../os/text.ts";
import { NEW_KEY_REMEDY } from "./key.ts";

const words = z.string().nullish();

export const graphqlError = z.object({
  message: words,
  path: z.array(z.unknown()).nullish(),
  extensions: z.object({ code: z.unknown().optional(), type: words, userPresentableMessage: words }).nullish(),
});
type GraphqlError = z.output<typeof graphqlError>;

/** Linear understood the request and turned down a part of it. */
export class Refusal extends CrewError {
  readonly reason: "conflict" | "not-found" | "other";
  /** The top-level field at fault, when Linear says. */
  readonly field: unknown;

  constructor(error: GraphqlError) {
    const remedy = "Check that the key may write, and has access to this team.";
    super(`Linear refused: ${describe(error)}`, hasKind(error, /forbidden/i) ? { remedy } : {});
    const text = `${error.message} ${error.extensions?.userPresentableMessage}`;
    if (/conflict on insert|already exists/i.test(text)) this.reason = "conflict";
    else this.reason = /entity not found/i.test(text) ? "not-found" : "other";
    this.field = error.path?.[0];
  }
}

/** Undefined in place of the refusal that the caller expects. */
export async function unlessRefused<T>(reason: Refusal["reason"], work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal && error.reason === reason) return undefined;
    throw error;
  }
}

function describe(error: GraphqlError): string {
  return oneLine(error.extensions?.userPresentableMessage ?? error.message ?? "no reason given").slice(0, 500);
}

function hasKind({ extensions }: GraphqlError, kind: RegExp): boolean {
  return kind.test(`${extensions?.code} ${extensions?.type}`);
}

/** The body decides, since Linear sends its rate limit as HTTP 400. */
export function isRateLimit(status: number, errors: GraphqlError[]): boolean {
  return status === 429 || errors.some((error) => hasKind(error, /ratelimited/i));
}

export function classify(status: number, errors: GraphqlError[], keySource: string): CrewError {
  if (status === 401 || errors.some((error) => hasKind(error, /authentication/i))) {
    return badInput(`Linear does not accept the API key in ${keySource}`, NEW_KEY_REMEDY);
  }
  const [first] = errors;
  if (first && status < 500 && !hasKind(first, /internal|network|lock.?timeout/i)) return new Refusal(first);
  return new CrewError(`Linear gave no usable answer (HTTP ${status})${first ? `: ${describe(first)}` : ""}`, {
    kind: "unavailable",
    ...(status < 500 && !first && { remedy: "Check linear.apiUrl and your network." }),
  });
}
