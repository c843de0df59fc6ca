// Stands in for the cmux CLI and app. Workspaces are sessions of a private tmux server, so scripts really run.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [directory, ...args] = process.argv.slice(2);
const app = JSON.parse(readFileSync(join(directory, "app.json"), "utf8"));
appendFileSync(join(directory, "calls"), `${JSON.stringify(args)}\n`);

function fail(message) {
  console.error(`Error: ${message}`);
  process.exit(1);
}

function tmux(words, input) {
  const server = ["-u", "-f", "/dev/null", "-S", join(directory, "tmux")];
  return spawnSync("tmux", [...server, ...words], { input, encoding: "utf8" });
}

const VALUED = /^--(window|id-format|workspace|name|description|cwd|command|lines|color|title|body)$/;
const flags = {};
const words = [];
for (let index = 0; index < args.length; index++) {
  const arg = args[index];
  if (arg === "--") words.push(...args.splice(index + 1));
  else if (VALUED.test(arg)) flags[arg.slice(2)] = args[++index];
  else if (arg === "--json" || (arg === "--force" && !app.legacy)) flags[arg.slice(2)] = true;
  else if (arg.startsWith("--")) fail(`Unknown flag ${arg}`);
  else words.push(arg);
}

if (!existsSync(join(directory, "cmux.sock"))) fail("Socket not found");
if (app.denied) fail("Access denied");

const fileOf = (id) => join(directory, "workspaces", id);
const load = (id) => JSON.parse(readFileSync(fileOf(id), "utf8"));
const save = (workspace) => writeFileSync(fileOf(workspace.id), JSON.stringify(workspace));

function workspaces() {
  const open = tmux(["list-sessions", "-F", "#{session_name}"]).stdout.split("\n");
  return readdirSync(join(directory, "workspaces"))
    .filter((id) => open.includes(id))
    .map(load);
}

function target(id = flags.workspace) {
  return workspaces().find((workspace) => workspace.id === id) ?? fail("not_found: Workspace not found");
}

function type(id, text, ...options) {
  tmux(["load-buffer", "-b", id, "-", ";", "paste-buffer", ...options, "-d", "-b", id, "-t", id], text);
}

const asKeys = (text) => text.replace(/\\[nr]/g, "\r").replace(/\\t/g, "\t");

function create() {
  const id = randomUUID().toUpperCase();
  save({ id, window: flags.window ?? app.windows[0], title: flags.name ?? "", description: flags.description ?? null });
  tmux(["new-session", "-d", "-s", id, "-x", "200", "-y", "50", app.shell, "-i"]);
  if (flags.command) type(id, `${app.legacy ? asKeys(flags.command) : flags.command}\n`);
  if (flags.command && app.failAfterCreating) fail("internal_error: Could not send the command");
  return "OK workspace:7";
}

function select(id) {
  const chosen = target(id);
  for (const workspace of workspaces()) rmSync(join(directory, `selected-${workspace.id}`), { force: true });
  writeFileSync(join(directory, `selected-${chosen.id}`), "");
}

function list() {
  const window = flags.window ?? app.windows[0];
  const rows = workspaces().filter((workspace) => workspace.window === window);
  const shown = rows.map(({ id, title, description }, index) => {
    const selected = existsSync(join(directory, `selected-${id}`));
    return { id: flags["id-format"] ? id : undefined, ref: `workspace:${index}`, index, title, description, selected };
  });
  return flags.json ? JSON.stringify({ window_id: window, workspaces: shown }) : "workspace:0";
}

function close(id) {
  const workspace = target(id);
  if (workspace.pinned) fail("protected: Pinned workspaces cannot be closed");
  if (!app.legacy && !flags.force) fail("confirmation_required: A process is running");
  if (workspaces().filter(({ window }) => window === workspace.window).length > 1) {
    tmux(["kill-session", "-t", workspace.id]);
  }
}

const VERBS = {
  ping: () => "PONG",
  notify: () => {},
  "list-windows": () => {
    const windows = app.windows.map((id) => ({ id }));
    return JSON.stringify(app.legacy ? windows : { windows });
  },
  "new-workspace": create,
  "list-workspaces": list,
  "close-workspace": () => close(),
  "select-workspace": () => select(),
  "set-status": (_key, text) => save({ ...target(), pill: { text, color: flags.color } }),
  send(text) {
    type(target().id, asKeys(text));
    writeFileSync(`${fileOf(flags.workspace)}.draft`, "");
  },
  "send-key"(key) {
    if (key !== "enter") fail("invalid_params: Unknown key");
    type(target().id, "\n");
    rmSync(`${fileOf(flags.workspace)}.draft`, { force: true });
  },
  "read-screen"() {
    const screen = tmux(["capture-pane", "-p", "-J", "-t", target().id, ...(flags.lines ? ["-S", "-"] : [])]).stdout;
    if (screen.trim() === "") fail("internal_error: Failed to read terminal text");
    return screen
      .trimEnd()
      .split("\n")
      .slice(-Number(flags.lines ?? 0))
      .join("\n");
  },
};
const NEWER_VERBS = {
  workspace: (verb, id) => ({ create, list, close, select: () => select(id) })[verb](id),
  paste(text = readFileSync(0, "utf8")) {
    if (existsSync(`${fileOf(flags.workspace)}.draft`) && !flags.force) fail("unavailable: The prompt holds a draft");
    type(target().id, text, "-p");
  },
};

const verb = { ...VERBS, ...(app.legacy ? {} : NEWER_VERBS) }[words[0]] ?? fail(`Unknown command: ${words[0]}`);
console.log(verb(...words.slice(1)) ?? "OK");
