import { dirname } from "node:path/posix";
import type { AgentPlace, AgentRequest, TokenUsage } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { quote } from "../../../os/shell.ts";
import { resultObject } from "../common/answer.ts";
import { amount, type Fields, fields, parseFields, readText, text } from "../common/json.ts";
import { signalsDir } from "../common/signals.ts";
import { findFiles, type LineReader, modelAndDay, transcriptUsage } from "../common/usage-ledger.ts";
import { configDir } from "./setup.ts";

// A message takes one line for each of its blocks, and every one of them repeats its usage.
const readLine: LineReader = (line) => {
  const message = fields(line.message);
  const id = text(message.id) ?? text(line.uuid);
  if (line.type !== "assistant" || id === undefined || message.model === "<synthetic>") return undefined;
  const usage = fields(message.usage);
  return {
    id,
    usage: {
      ...modelAndDay(message.model, line.timestamp),
      input: amount(usage.input_tokens),
      output: amount(usage.output_tokens),
      cacheRead: amount(usage.cache_read_input_tokens),
      cacheWrite: amount(usage.cache_creation_input_tokens),
    },
  };
};

/** A resumed session counts on from the cost that it saved when it last exited cleanly. This notes that cost. */
export function noteRestoredCost(request: AgentRequest): string[] {
  if (request.sessionId === undefined) return [];
  const transcript = `${quote(configDir(request))}/projects/*/${quote(request.sessionId)}.jsonl`;
  return [`grep -hs '^{"type":"cost-state"' ${transcript} | tail -n 1 >${quote(signalsDir(request))}/restored`];
}

/**
 * Each launch leaves its cost in `status`: the status line's input, or a headless run's result. The agent can remove
 * that, so the most that each launch has reported is kept where it cannot.
 */
async function reportedCost(host: Host, place: AgentPlace): Promise<number> {
  const read = async (path: string): Promise<Fields> =>
    resultObject((await readText(host, path, { within: place.stateDir })) ?? "");
  const keptPath = `${place.inputDir}/costs.json`;
  const [saved = "{}", statuses] = await Promise.all([
    readText(host, keptPath),
    findFiles(host, `${place.stateDir}/signals`, "status"),
  ]);
  const kept = parseFields(saved);
  const reported = statuses.map(async (path) => {
    const [status, restored] = await Promise.all([read(path), read(`${dirname(path)}/restored`)]);
    const cost = amount(fields(status.cost).total_cost_usd ?? status.total_cost_usd) - amount(restored.totalCostUSD);
    return [path, Math.max(amount(cost), amount(kept[path]))] as const;
  });
  const costs = { ...kept, ...Object.fromEntries(await Promise.all(reported)) };
  const content = JSON.stringify(costs);
  if (content !== saved) await host.write([{ path: keptPath, content }]);
  return Object.values(costs).reduce((sum: number, cost) => sum + amount(cost), 0);
}

/** How the kinds of token compare in price, which is much the same for every Claude model. */
function weight(row: TokenUsage): number {
  return row.input + row.output * 5 + row.cacheRead * 0.1 + row.cacheWrite * 1.25;
}

/** Claude Code reports cost by launch only, so it is shared out over models and days by their tokens. */
export async function claudeUsage(host: Host, place: AgentPlace): Promise<TokenUsage[]> {
  const [rows, cost] = await Promise.all([
    transcriptUsage(host, place, `${configDir(place)}/projects`, readLine),
    reportedCost(host, place),
  ]);
  const total = rows.reduce((sum, row) => sum + weight(row), 0);
  return cost === 0 || total === 0 ? rows : rows.map((row) => ({ ...row, costUsd: cost * (weight(row) / total) }));
}
