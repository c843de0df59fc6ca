#!/usr/bin/env node
// Stands in for Gemini CLI, Copilot CLI or opencode, whichever it is named, with the quirks of the real one.
// A message with ASK gets a question, one with FAIL an API error, and any other a commit. SLOW waits for the file `go`.
const { execSync } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { basename, dirname } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const { env, argv } = process;
const option = (name) => argv.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
const readJson = (path) => (fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : {});
const resumed = option("--resume") ?? option("--session");
const id = resumed ?? randomUUID();
const never = () => new Promise(() => setInterval(() => {}, 1000));

function append(path, line) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.appendFileSync(path, `${JSON.stringify({ id: randomUUID(), timestamp: new Date(), ...line })}\n`);
}

function runHooks(commands, payload) {
  for (const command of commands) execSync(command, { input: JSON.stringify(payload) });
}

function stopAt(question) {
  console.log(`${question}\n● 1. Yes\n  2. No`);
  return never();
}

async function gemini() {
  const settings = readJson(`${env.GEMINI_CLI_HOME}/.gemini/settings.json`);
  if (!settings.security?.auth?.selectedType) await stopAt("How would you like to authenticate?");
  const path = `${env.GEMINI_CLI_HOME}/.gemini/tmp/run/chats/session-${id.slice(0, 8)}.jsonl`;
  const hook = (name) =>
    runHooks(
      (settings.hooks?.[name] ?? []).flatMap(({ hooks }) => hooks.map(({ command }) => command)),
      { session_id: id, transcript_path: path, prompt: told },
    );
  let told = "";
  hook("SessionStart");
  return {
    prompt: option("--prompt-interactive"),
    swallowsEnter: true,
    begin(text) {
      told = text;
      hook("BeforeAgent");
      append(path, { type: "user", content: [{ text }] });
    },
    end(content) {
      append(path, { type: "gemini", content, model: "m", tokens: { input: 140, cached: 40, output: 20 } });
      hook("AfterAgent");
    },
    async fail(content) {
      hook("AfterAgent");
      await sleep(200);
      append(path, { type: "error", content });
    },
  };
}

async function copilot() {
  const { trustedFolders = [] } = readJson(`${env.COPILOT_HOME}/config.json`);
  if (!trustedFolders.includes(process.cwd())) await stopAt("Do you trust the files in this folder?");
  const { hooks = {} } = readJson(`${env.COPILOT_HOME}/settings.json`);
  const event = (type, data) => append(`${env.COPILOT_HOME}/session-state/${id}/events.jsonl`, { type, data });
  const hook = (name, prompt) =>
    runHooks(
      (hooks[name] ?? []).map(({ bash }) => bash),
      { sessionId: id, prompt },
    );
  hook("sessionStart");
  return {
    prompt: option("--interactive"),
    begin(content) {
      hook("userPromptSubmitted", content);
      event("user.message", { content });
    },
    end(content) {
      event("session.usage_record", { usage: { model: "m", inputTokens: 140, cacheReadTokens: 40, outputTokens: 20 } });
      event("assistant.message", { content, toolRequests: [] });
      hook("agentStop");
    },
    fail: (message) => event("session.error", { message }),
  };
}

async function opencode() {
  // It throws if the directory is read-only.
  fs.writeFileSync(`${env.XDG_CONFIG_HOME ?? `${env.HOME}/.config`}/opencode/.gitignore`, "node_modules");
  const [path] = JSON.parse(env.OPENCODE_CONFIG_CONTENT).plugin;
  const { Crew } = await import(`data:text/javascript,${encodeURIComponent(fs.readFileSync(path, "utf8"))}`);
  const session = { messages: async () => ({ data: [] }), promptAsync: async ({ body }) => take(body.parts[0].text) };
  const hooks = await Crew({ client: { session } });
  const event = (type, properties) => hooks.event({ event: { type, properties: { sessionID: id, ...properties } } });
  return {
    prompt: resumed ? undefined : option("--prompt"),
    sidebar: "      Context 160 tokens",
    begin: (text) => hooks["chat.message"]({ sessionID: id }, { parts: [{ type: "text", text }] }),
    async end(text) {
      await hooks["experimental.text.complete"]({ sessionID: id }, { text });
      const tokens = { input: 100, output: 20, cache: { read: 40 } };
      await event("message.updated", { info: { id: randomUUID(), modelID: "m", tokens, time: { completed: 1 } } });
      await event("session.idle");
    },
    async fail(message) {
      await event("session.error", { error: { name: "APIError", data: { message } } });
      await event("session.idle");
    },
  };
}

const starting = { gemini, copilot, opencode }[basename(argv[1])]();
let turns = Promise.resolve();

function take(text) {
  turns = turns.then(async () => {
    const agent = await starting;
    await agent.begin(text);
    fs.appendFileSync(`${env.PROBE}/told`, `${JSON.stringify(text)}\n`);
    while (text.includes("SLOW") && !fs.existsSync(`${env.PROBE}/go`)) await sleep(50);
    if (text.includes("FAIL") && !resumed) return agent.fail("No such model.");
    if (!text.includes("ASK")) execSync(`echo ${randomUUID()} >>work.txt && git add . && git commit -qm Work`);
    const said = text.includes("ASK") ? "Which database?" : "Committed it.";
    console.log(`${said}${agent.sidebar ?? ""}\n> Type your message`);
    await agent.end(said);
  });
}

starting.then((agent) => {
  if (agent.prompt !== undefined) take(agent.prompt);
  let box = "";
  let isJustPasted = false;
  process.stdout.write("\x1b[?2004h");
  process.stdin.setRawMode(true).on("data", (keys) => {
    box += keys;
    const [opened, closed] = [box.lastIndexOf("[200~"), box.lastIndexOf("[201~")];
    isJustPasted ||= keys.includes("[201~");
    if (opened > closed || !box.endsWith("\r")) return;
    const text = box.replaceAll("\x1b[200~", "").replaceAll("\x1b[201~", "").replaceAll("\r", "\n").trim();
    // On a busy machine Gemini CLI reads the Enter together with the paste, and the text stays on its screen.
    if (agent.swallowsEnter && isJustPasted) console.log(`> ${text}`);
    else if (text !== "") {
      box = "";
      take(text);
    }
    isJustPasted = false;
  });
});
