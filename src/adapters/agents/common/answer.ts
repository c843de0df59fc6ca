import type { HeadlessAnswer } from "../../../domain/agent.ts";
import { lastLines } from "../../../os/text.ts";
import { clip } from "./closing-message.ts";
import { type Fields, parseFields, parseLines, sessionIdOf, text } from "./json.ts";
import { failedTurn } from "./quota-stop.ts";

/** What an agent's output claims. */
export interface Claim {
  text?: unknown;
  error?: unknown;
  sessionId?: unknown;
}

/** The one JSON object of a headless run, whether on one line or many, and whatever was printed before it. */
export function resultObject(stdout: string): Fields {
  const whole = parseFields(stdout.slice(Math.max(0, stdout.search(/^\{/m))));
  return Object.keys(whole).length > 0 ? whole : (parseLines(stdout).findLast(({ type }) => type === "result") ?? {});
}

/** The result object that Claude Code prints, and Cursor after it. `subtype` can say success when it failed. */
export function resultClaim(stdout: string): Claim {
  const { result, is_error, subtype, session_id } = resultObject(stdout);
  const failed = is_error === true || (subtype !== undefined && subtype !== "success");
  return {
    text: result,
    error: failed ? (text(result) ?? text(subtype) ?? "It failed.") : undefined,
    sessionId: session_id,
  };
}

export function toAnswer(claim: Claim, stdout: string, exitCode: number): HeadlessAnswer {
  const sessionId = sessionIdOf(claim.sessionId);
  const message = text(claim.text);
  if (exitCode === 0 && claim.error === undefined && message !== undefined) {
    return { text: message, error: undefined, sessionId };
  }
  const cause = exitCode === 0 ? "The agent gave no answer." : `The agent exited with code ${exitCode}.`;
  const error = clip(text(claim.error) ?? `${cause}\n${lastLines(stdout, 5)}`);
  const ending = failedTurn(error, Date.now());
  return { text: undefined, error, sessionId, quotaStop: ending.kind === "out-of-quota" ? ending : undefined };
}
