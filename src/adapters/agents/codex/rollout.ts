import type { Activity } from "../../../domain/agent.ts";
import { amount, fields, parseLines, text } from "../common/json.ts";
import { failedTurn } from "../common/quota-stop.ts";
import { type LineReader, modelAndDay } from "../common/usage-ledger.ts";

/** Codex repeats a count when only the rate limits changed, and its input includes what was cached. */
export const readRolloutLine: LineReader = (line, memo) => {
  const payload = fields(line.payload);
  if (line.type === "turn_context") {
    memo.model = text(payload.model)?.slice(0, 100);
    memo.turn = (text(payload.turn_id) ?? text(line.timestamp))?.slice(0, 100);
  }
  if (payload.type !== "token_count") return undefined;
  const info = fields(payload.info);
  const total = amount(fields(info.total_token_usage).total_tokens);
  if (total === 0 || total === memo.total) return undefined;
  memo.total = total;
  const last = fields(info.last_token_usage);
  const cacheRead = amount(last.cached_input_tokens);
  const cacheWrite = amount(last.cache_write_input_tokens);
  const input = amount(amount(last.input_tokens) - cacheRead - cacheWrite);
  return {
    id: `${memo.turn}:${total}`,
    usage: {
      ...modelAndDay(memo.model, line.timestamp),
      input,
      output: amount(last.output_tokens),
      cacheRead,
      cacheWrite,
    },
  };
};

/** No hook fires when the model API fails. Only the end of the rollout says so. */
export function failureIn(rolloutTail: string, turnStartedAt: number): Activity | undefined {
  const lines = parseLines(rolloutTail);
  const end = lines.findLast((line) => /^task_(started|complete)$/.test(text(fields(line.payload).type) ?? ""));
  const { error } = fields(end?.payload);
  const at = Date.parse(text(end?.timestamp) ?? "");
  if (!error || !(at >= Math.floor(turnStartedAt))) return undefined;
  const limits = lines.map((line) => fields(line.payload).rate_limits).findLast(Boolean);
  return failedTurn(text(error) ?? text(fields(error).message) ?? "The model API failed.", at, fields(limits));
}
