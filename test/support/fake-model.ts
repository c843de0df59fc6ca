/**
 * A scripted model API for the real Claude Code, opencode and Copilot CLI (`/v1/messages`), Codex (`/v1/responses`) and
 * Gemini CLI (`:streamGenerateContent`). Directives in the
 * latest user message drive it, as they do the stand-in `claude`: @@commit<<file>>, @@run<<shell text>>,
 * @@say<<text>>, @@ask<<question?>>, @@dialog<<question?>> (Claude Code only), @@quota<<seconds>>, @@error<<text>>
 * and @@hang. Each answer uses 100 input tokens, 40 more from the cache, and 20 output tokens.
 */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readAll } from "node:stream/consumers";

type Api = "claude" | "codex" | "gemini";
type Tools = { name?: string }[] | undefined;
type Step = { kind: "run" | "dialog" | "say" | "quota" | "error" | "hang"; value: string };
type Part = { type?: string; text?: string; functionResponse?: object };
type Item = { type?: string; role?: string; content?: string | Part[]; parts?: Part[] };

export interface ModelRequest {
  api: Api;
  model: string;
  /** What the user said in this conversation, oldest first. */
  messages: string[];
  headers: IncomingHttpHeaders;
  body: string;
}

const APIS: [Api, RegExp][] = [
  ["claude", /\/messages$/],
  ["codex", /\/responses$/],
  ["gemini", /:(streamG|g)enerateContent$/],
];
const DEFAULTS: Record<string, string> = {
  commit: "work.txt",
  ask: "Which database should I use?",
  dialog: "Which colour?",
  quota: "3600",
  error: "The request was refused.",
};
const WORKSPACE = {
  id: "account",
  workspace_backend_origin: "https://chatgpt.com",
  account_routing_override: "NO_CONSTRAINT",
};
const ADDED_BY_AGENT = /^\s*(<(?!pasted_content|current_datetime)[\w -]+>|# AGENTS\.md)/;

function stepsIn(message: string): Step[] {
  const steps = [...message.matchAll(/@@(\w+)(?:<<(.*?)>>(?!>))?/gs)].map(([, word, value = DEFAULTS[word]]): Step => {
    if (word !== "commit") return { kind: word === "ask" ? "say" : (word as Step["kind"]), value };
    return {
      kind: "run",
      value: `echo ${randomUUID()} >>'${value}' && git add -A && git commit -qm 'Change ${value}'`,
    };
  });
  return [...steps, { kind: "say", value: "Done." }];
}

function readConversation(items: Item[]) {
  const messages: string[] = [];
  let toolResults = 0;
  for (const item of items) {
    const parts = typeof item.content === "string" ? [{ text: item.content }] : (item.content ?? item.parts ?? []);
    for (const part of [item as Part, ...parts]) {
      if (/^tool_result$|_call_output$/.test(part.type ?? "") || part.functionResponse) toolResults += 1;
      if (item.role !== "user" || !part.text || ADDED_BY_AGENT.test(part.text)) continue;
      messages.push(part.text);
      toolResults = 0;
    }
  }
  return { messages, toolResults };
}

function stream(response: ServerResponse, events: ({ type: string } & Record<string, unknown>)[]) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

function answerClaude(response: ServerResponse, model: string, tools: Tools, { kind, value }: Step) {
  const shell = tools?.find(({ name }) => /^bash$/i.test(name ?? ""))?.name;
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const tool =
    kind === "run"
      ? { name: shell, input: { command: value, description: "Run it" } }
      : {
          name: "AskUserQuestion",
          input: { questions: [{ question: value, header: "Choice", options, multiSelect: false }] },
        };
  const [content_block, delta] =
    kind === "say"
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: value },
        ]
      : [
          { type: "tool_use", id: `toolu_${randomUUID()}`, name: tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(tool.input) },
        ];
  const usage = { input_tokens: 100, cache_read_input_tokens: 40, cache_creation_input_tokens: 0, output_tokens: 1 };
  stream(response, [
    {
      type: "message_start",
      message: { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: kind === "say" ? "end_turn" : "tool_use" },
      usage: { output_tokens: 20 },
    },
    { type: "message_stop" },
  ]);
}

function answerCodex(response: ServerResponse, tools: Tools, { kind, value }: Step) {
  const id = randomUUID();
  const command = JSON.stringify({ cmd: value });
  // Codex's own models reach the shell only through JavaScript.
  const call = tools?.some(({ name }) => name === "exec_command")
    ? { type: "function_call", name: "exec_command", arguments: command }
    : { type: "custom_tool_call", name: "exec", input: `text(JSON.stringify(await tools.exec_command(${command})))` };
  const item =
    kind === "run"
      ? { ...call, call_id: `call_${id}` }
      : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: value }] };
  const usage = {
    input_tokens: 140,
    input_tokens_details: { cached_tokens: 40 },
    output_tokens: 20,
    total_tokens: 160,
  };
  stream(response, [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

function answerGemini(response: ServerResponse, modelVersion: string, isStream: boolean, { kind, value }: Step) {
  const part =
    kind === "run" ? { functionCall: { name: "run_shell_command", args: { command: value } } } : { text: value };
  const answer = JSON.stringify({
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: 140,
      cachedContentTokenCount: 40,
      candidatesTokenCount: 20,
      totalTokenCount: 160,
    },
    modelVersion,
  });
  response.writeHead(200, { "content-type": isStream ? "text/event-stream" : "application/json" });
  response.end(isStream ? `data: ${answer}\n\n` : answer);
}

function refuse(response: ServerResponse, api: Api, { kind, value }: Step) {
  if (kind === "error") {
    response.writeHead(400, { "content-type": "application/json" });
    return response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message: value } }));
  }
  const resets_at = Math.floor(Date.now() / 1000) + Number(value);
  response.writeHead(429, {
    "content-type": "application/json",
    "x-should-retry": "false",
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": resets_at,
  });
  const type = api === "claude" ? "rate_limit_error" : "usage_limit_reached";
  response.end(
    JSON.stringify({ type: "error", error: { type, message: "The usage limit has been reached", resets_at } }),
  );
}

/** 127.0.0.2, because a sandbox's NO_PROXY has 127.0.0.1. */
export async function startFakeModel(address = "127.0.0.2") {
  const requests: ModelRequest[] = [];
  /** Directives for a message that has none of its own. */
  const script = { for: (_message: string) => "" };
  const access = { accepts: (_authorization?: string) => true };
  const server = createServer(async (request, response) => {
    const body = await readAll(request).catch(() => "");
    const path = request.url?.split("?")[0] ?? "";
    // Codex asks where a ChatGPT login's workspace is served before it starts.
    if (path.endsWith("/accounts/check")) return response.end(JSON.stringify({ accounts: [WORKSPACE] }));
    const api = APIS.find(([, ending]) => ending.test(path))?.[0];
    if (api === undefined || request.method !== "POST" || body === "") return response.writeHead(404).end();
    if (!access.accepts(request.headers.authorization)) {
      const error = { type: "authentication_error", message: "The token has expired." };
      return response
        .writeHead(401, { "content-type": "application/json" })
        .end(JSON.stringify({ type: "error", error }));
    }

    const { model = /models\/(.*):/.exec(path)?.[1], tools, ...conversation } = JSON.parse(body);
    const { messages, toolResults } = readConversation(
      conversation.messages ?? conversation.input ?? conversation.contents,
    );
    const latest = messages.at(-1) ?? "";
    const isAside = api === "codex" ? latest.startsWith("Generate a concise") : !tools?.length;
    if (!isAside) requests.push({ api, model, messages, headers: request.headers, body });
    const steps = stepsIn(isAside ? "" : latest + script.for(latest));
    const step = steps[Math.min(toolResults, steps.length - 1)];
    if (step.kind === "hang") return;
    if (step.kind === "quota" || step.kind === "error") return refuse(response, api, step);
    if (api === "gemini") return answerGemini(response, model, path.includes(":stream"), step);
    return api === "claude" ? answerClaude(response, model, tools, step) : answerCodex(response, tools, step);
  });
  await once(server.listen(0, address), "listening");
  const { port } = server.address() as AddressInfo;
  const url = `http://${address}:${port}`;

  return {
    url,
    requests,
    script,
    /** Replace `accepts` to answer 401 to some tokens. */
    access,
    /** Points the agents here, gives them keys, and lets the proxy through. */
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "sk-ant-dummy-key-for-the-scripted-model",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_MODEL: "gemini-2.5-pro",
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_TYPE: "anthropic",
      COPILOT_PROVIDER_API_KEY: "dummy-key-for-the-scripted-model",
      COPILOT_MODEL: "claude-sonnet-4.6",
      GEMINI_API_KEY: "dummy-key-for-the-scripted-model",
      FAKE_MODEL_KEY: "dummy-key-for-the-scripted-model",
      CLEARANCE_ALLOW_PRIVATE_IPS: "1",
      CLEARANCE_ALLOW_PORTS: `443,${port}`,
    },
    /** For `~/.codex/config.toml`. */
    codexConfig: `model_provider = "fake"\n\n[model_providers.fake]\nname = "Fake"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "FAKE_MODEL_KEY"\n`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export type FakeModel = Awaited<ReturnType<typeof startFakeModel>>;
