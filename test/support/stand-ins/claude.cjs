// A stand-in for Claude Code; claude.ts installs it and says how to drive it.
const { spawnSync } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");

const argv = process.argv.slice(2);
const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
const options = argv.slice(0, end);
const option = (name) => (options.includes(name) ? options[options.lastIndexOf(name) + 1] : undefined);
if (options.includes("--version")) {
  console.log("2.1.358 (Claude Code stand-in)");
  process.exit(0);
}

/** As the real one does for any subcommand, it refreshes a login in its last five minutes. */
async function refreshLogin() {
  const file = `${process.env.CLAUDE_CONFIG_DIR ?? `${process.env.HOME}/.claude`}/.credentials.json`;
  const login = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  const grant = login.claudeAiOauth;
  if (!login.tokenUrl || grant.expiresAt > Date.now() + 300_000) return;
  const body = JSON.stringify({ refresh_token: grant.refreshToken });
  const response = await fetch(login.tokenUrl, { method: "POST", body, signal: AbortSignal.timeout(20_000) });
  if (!response.ok) return console.error(`The token endpoint answered ${response.status}`);
  const { access_token, refresh_token, expires_in } = await response.json();
  const expiresAt = Date.now() + expires_in * 1000;
  Object.assign(grant, { accessToken: access_token, refreshToken: refresh_token, expiresAt });
  fs.writeFileSync(file, JSON.stringify(login));
}

const isSubcommand = ["auth", "mcp"].includes(argv[0]);
const headless = options.includes("-p");
const configDir = process.env.CLAUDE_CONFIG_DIR;
const load = (path) => (path && fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : {});
const settings = [load(`${configDir}/settings.json`), load(option("--settings"))];
const resumed = option("--resume");
const id = resumed ?? randomUUID();
const transcript = `${configDir}/projects/stand-in/${id}.jsonl`;
if (resumed && !fs.existsSync(transcript)) {
  console.error(`No conversation found with session ID: ${id}`);
  process.exit(1);
}
if (!isSubcommand) fs.mkdirSync(`${configDir}/projects/stand-in`, { recursive: true });

let cost = 0;
let answerDialog;
const show = (text) => headless || process.stdout.write(text.replaceAll("\n", "\r\n"));
const title = (mark) => show(`\x1b]2;${mark} Claude Code\x07`);
const shell = (command, input) => spawnSync("/bin/sh", ["-c", command], { input, encoding: "utf8" });
const record = (line) =>
  fs.appendFileSync(transcript, `${JSON.stringify({ ...line, timestamp: new Date().toISOString() })}\n`);

function fire(event, fields = {}) {
  const payload = JSON.stringify({ session_id: id, transcript_path: transcript, hook_event_name: event, ...fields });
  const groups = settings.flatMap(({ hooks }) => hooks?.[event] ?? []);
  for (const { command } of groups.flatMap(({ hooks }) => hooks)) shell(command, payload);
}

function bash(command) {
  fire("PreToolUse", { tool_name: "Bash", tool_input: { command } });
  const { stdout, stderr } = shell(command);
  show(stdout + stderr);
  fire("PostToolUse", { tool_name: "Bash" });
}

/** Plays the directives in a message, and says how the turn ends. */
async function play(message) {
  const outcome = { last_assistant_message: "Done.", background_tasks: [] };
  for (const [, word, value] of message.matchAll(/@@(\w+)(?:<<(.*?)>>(?!>))?/gs)) {
    if (word === "commit") {
      const file = value ?? "work.txt";
      bash(`echo ${randomUUID()} >>'${file}' && git add -A && git commit -qm 'Change ${file}'`);
    } else if (word === "run") bash(value);
    else if (word === "say") outcome.last_assistant_message = value;
    else if (word === "ask") outcome.last_assistant_message = value ?? "Which database should I use?";
    else if (word === "background") outcome.background_tasks = [{ id: "b1", type: "shell", status: "running" }];
    else if (word === "exit") process.exit(Number(value ?? 1));
    else if (word === "hang") await sleep(2 ** 30);
    else if (word === "wait") while (!fs.existsSync(value)) await sleep(100);
    else if (word === "error") return { error: "unknown", last_assistant_message: value ?? "API Error: 400" };
    else if (word === "quota") {
      return { error: "rate_limit", last_assistant_message: `You've hit your limit · resets in ${value ?? 3600}s` };
    } else if (word === "dialog") {
      const question = value ?? "Which colour?";
      const questions = [{ question, options: [{ label: "Red" }, { label: "Blue" }] }];
      fire("PermissionRequest", { tool_name: "AskUserQuestion", tool_input: { questions } });
      title("✳");
      show(`${question}\n❯ 1. Red\n  2. Blue\nEnter to select · Esc to cancel\n`);
      const answer = await new Promise((resolve) => {
        answerDialog = resolve;
      });
      record({ type: "dialog-answer", answer });
      title("◐");
      fire("PostToolUse", { tool_name: "AskUserQuestion" });
    }
  }
  return outcome;
}

function submit(prompt) {
  record({ type: "user", message: { role: "user", content: prompt } });
  title("◐");
  fire("UserPromptSubmit", { prompt });
  show(`> ${prompt.slice(0, 300)}\n`);
}

async function respond(prompt) {
  const file = /^Your instructions are in the file (.*?) because/.exec(prompt)?.[1];
  const outcome = await play(file ? fs.readFileSync(file, "utf8") : prompt);
  const usage = { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  record({ type: "assistant", message: { id: randomUUID(), model: option("--model") ?? "claude-stand-in", usage } });
  cost += 0.01;
  return outcome;
}

async function runHeadless() {
  const prompt = argv[end + 1] ?? fs.readFileSync(0, "utf8");
  submit(prompt);
  const { error, last_assistant_message: result } = await respond(prompt);
  const is_error = error !== undefined;
  console.log(
    JSON.stringify({ type: "result", subtype: "success", is_error, result, session_id: id, total_cost_usd: cost }),
  );
  process.exitCode = is_error ? 1 : 0;
}

function runInteractive() {
  let turns = Promise.resolve();
  let waiting = 0;
  function send(prompt) {
    submit(prompt);
    waiting += 1;
    turns = turns.then(async () => {
      const outcome = await respond(prompt);
      waiting -= 1;
      // One Stop covers messages that were sent during a turn.
      if (waiting > 0) return;
      const status = settings.findLast(({ statusLine }) => statusLine)?.statusLine.command;
      if (status) shell(status, JSON.stringify({ cost: { total_cost_usd: cost } }));
      fire(outcome.error ? "StopFailure" : "Stop", outcome);
      show(`● ${outcome.last_assistant_message}\n❯ \n? for shortcuts\n`);
      title("✳");
    });
  }

  let typed = "";
  let pasting = false;
  process.stdin.setRawMode(true).setEncoding("utf8");
  process.stdin.on("data", (keys) => {
    for (const key of keys) {
      if (key === "\x03" && !pasting) process.exit(130);
      if (key !== "\r" || pasting) {
        typed += key === "\r" ? "\n" : key;
        if (key === "~" && ["\x1b[200~", "\x1b[201~"].includes(typed.slice(-6))) {
          pasting = typed.endsWith("0~");
          typed = typed.slice(0, -6);
        }
        continue;
      }
      if (answerDialog) answerDialog(typed);
      else if (typed !== "") send(typed);
      answerDialog = undefined;
      typed = "";
    }
  });
  show("\x1b[?2004h");
  if (argv[end + 1]) send(argv[end + 1]);
}

fire("SessionStart", { source: resumed ? "resume" : "startup" });
if (isSubcommand) void refreshLogin();
else if (headless) void runHeadless();
else runInteractive();
