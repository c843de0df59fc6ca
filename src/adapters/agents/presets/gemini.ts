import type { Environment } from "../../../domain/host.ts";
import { scriptText } from "../../../os/shell.ts";
import { type Claim, resultObject } from "../common/answer.ts";
import { readClosingMessage } from "../common/closing-message.ts";
import { INTERRUPTED, SETTLE_MS } from "../common/hooked-activity.ts";
import { amount, type Fields, fields, list, readText, readUserJson, text } from "../common/json.ts";
import { combine } from "../common/launch-script.ts";
import { failedTurn } from "../common/quota-stop.ts";
import { hookedSetup, withHooks } from "../common/signals.ts";
import { type LineReader, modelAndDay } from "../common/usage-ledger.ts";
import { filesNamedIn, userFiles } from "../common/user-files.ts";
import {
  GOOGLE_SIGN_IN,
  type Hooks,
  KEYCHAINS,
  ownState,
  type Preparation,
  type Preset,
  serverHosts,
  type TurnReading,
  USUAL,
} from "./preset.ts";
import acknowledge from "./sh/gemini-agents.sh";

const EVENT_NAMES = { SessionStart: "SessionStart", UserPromptSubmit: "BeforeAgent", Stop: "AfterAgent" };
const CARRIED = ["*.md", "agents", "commands", "extensions", "hooks", "policies", "skills"];
const GOOGLE_LOGIN = "oauth-personal";

/** What a person would pick in its dialog, which it shows even when only one way can work. */
function wayToSignIn(env: Environment, dotEnv: string, hasLogin: boolean): string | undefined {
  const has = (name: string): boolean =>
    !/^(false)?$/.test(env[name] ?? "") || new RegExp(`^\\s*(export )?${name} *= *(?!false)\\S`, "m").test(dotEnv);
  if (has("GOOGLE_GENAI_USE_VERTEXAI")) return "vertex-ai";
  if (has("GEMINI_API_KEY") && !has("GOOGLE_GENAI_USE_GCA")) return "gemini-api-key";
  if (hasLogin) return GOOGLE_LOGIN;
  return has("GOOGLE_API_KEY") ? "vertex-ai" : undefined;
}

function textOf({ content }: Fields): string {
  return (
    text(content) ??
    list(content)
      .map((part) => text(fields(part).text) ?? "")
      .join("")
  );
}

const hooks: Hooks = {
  async prepare({ host, line, userPath }, request): Promise<Preparation> {
    const configDir = `${ownState(request)}/.gemini`;
    const [user, dotEnv = "", login] = await Promise.all([
      readUserJson(host, userPath(".gemini/settings.json"), { comments: true }),
      readText(host, userPath(".gemini/.env")),
      host.read(userPath(".gemini/oauth_creds.json"), { limit: 0 }),
    ]);
    const within = (key: string, added: Fields): Fields => ({ [key]: { ...fields(user[key]), ...added } });
    const auth = fields(fields(user.security).auth);
    const selectedType = auth.selectedType ?? wayToSignIn(line.env, dotEnv, login !== undefined);
    const userHooks = fields(user.hooksConfig).enabled === false ? {} : user.hooks;
    const settings = {
      ...user,
      ...within("security", { auth: { ...auth, selectedType }, folderTrust: { enabled: true } }),
      // Messages are typed, which vim's normal mode would take for commands.
      ...within("general", { vimMode: false, enableAutoUpdate: false, enableAutoUpdateNotification: false }),
      ...within("ide", { hasSeenNudge: true }),
      ...within("hooksConfig", { enabled: true, notifications: false }),
      // Its own sandbox cannot start inside crew's, and a question in a dialog cannot be answered from the ticket.
      ...(request.confined &&
        within("tools", { sandbox: false, exclude: [...list(fields(user.tools).exclude), "ask_user"] })),
      hooks: withHooks(userHooks, request, Object.keys(EVENT_NAMES), EVENT_NAMES),
    };
    const files = await userFiles(host, line, {
      carried: { paths: CARRIED.map((name) => userPath(`.gemini/${name}`)), configDir },
      readable: filesNamedIn(JSON.stringify([userHooks, user.mcpServers]), host.home),
    });
    const seeded = hookedSetup(request, configDir, { "settings.json": JSON.stringify(settings) });
    const subagents = { file: `${configDir}/acknowledgments/agents.json`, project: JSON.stringify(request.worktree) };
    // `--skip-trust` acts only after the settings are read, so by itself it leaves out the project's hooks and servers.
    const trust = request.judging
      ? {}
      : { env: { GEMINI_CLI_TRUST_WORKSPACE: "true" }, steps: [`(\n${scriptText(acknowledge, subagents)}\n)`] };
    return {
      ...combine(seeded, files, trust, { hosts: serverHosts(user.mcpServers) }),
      withoutLogin: selectedType !== GOOGLE_LOGIN,
    };
  },
  conversation: '"type":"gemini"',
  // The hook for a turn's end also fires when the model API fails, a moment before the transcript says so.
  readTurn(turn, lines): TurnReading {
    const isCancel = (line: Fields): boolean => line.type === "info" && /cancelled/i.test(textOf(line));
    const last = lines.findLast((line) => /^(user|gemini|error)$/.test(text(line.type) ?? "") || isCancel(line)) ?? {};
    const at = Date.parse(text(last.timestamp) ?? "");
    const hasEnded = turn.event === "Stop";
    if (hasEnded || at >= Math.floor(turn.at)) {
      if (last.type === "error") return { activity: failedTurn(textOf(last), at) };
      if (isCancel(last)) return { activity: INTERRUPTED };
    }
    // It queues what is typed until the turn is over.
    if (!hasEnded) return { isDeaf: true };
    if (last.type === "gemini" && last.toolCalls === undefined) return { activity: readClosingMessage(textOf(last)) };
    if (Math.abs(Date.now() - turn.at) < SETTLE_MS) return { isDeaf: true };
    return { activity: readClosingMessage(text(turn.payload.prompt_response) ?? "") };
  },
  forgotten(lines): string | undefined {
    const isSaid = (line: Fields): boolean => line.type === "user" && textOf(line) !== "";
    const since = lines.slice(lines.findLastIndex(({ type }) => type === "gemini") + 1);
    const said = since.findLast(isSaid);
    return said && since.some(({ type }) => type === "error") ? textOf(said) : undefined;
  },
  usage: {
    directory: ".gemini/tmp",
    // A message is written again whenever one of its tool calls changes. Its input includes what was cached.
    read({ type, id, tokens, model, timestamp }): ReturnType<LineReader> {
      if (type !== "gemini" || typeof id !== "string" || !tokens) return undefined;
      const { input, output, cached, thoughts, tool } = fields(tokens);
      const usage = {
        input: amount(amount(input) + amount(tool) - amount(cached)),
        output: amount(output) + amount(thoughts),
        cacheRead: amount(cached),
        cacheWrite: 0,
      };
      return { id, usage: { ...modelAndDay(model, timestamp), ...usage } };
    },
  },
};

export const GEMINI: Preset = {
  ...USUAL,
  install: "Install it with `npm install -g @google/gemini-cli`",
  signIn: "Run `gemini` and sign in, or set GEMINI_API_KEY.",
  promptPrefix: "--prompt-interactive=",
  headless: {
    args: ["--output-format", "json"],
    promptPrefix: "--prompt=",
    read(stdout): Claim {
      const { response, error, session_id } = resultObject(stdout);
      return { text: response, error: error ? (fields(error).message ?? error) : undefined, sessionId: session_id };
    },
  },
  oneShot: ["-p", "--prompt"],
  approvals: [[["--approval-mode", "yolo"], "--yolo", "-y"]],
  trust: ["--skip-trust"],
  resumeLatest: ["--resume", "latest"],
  state: { variable: "GEMINI_CLI_HOME", replaces: "" },
  login: {
    vendor: "gemini",
    package: "@google/gemini-cli",
    signIn: "gemini",
    file: ".gemini/oauth_creds.json",
    expiresAt: ({ expiry_date }) => amount(expiry_date) || undefined,
  },
  keyFiles: [".gemini/.env"],
  settings: [".gemini/.env", ".gemini/google_accounts.json"],
  hooks,
  onMacos: [KEYCHAINS],
  keys: /^(GEMINI|GOOGLE)_API_KEY$/,
  variables: /^(GEMINI_MODEL$|GOOGLE_(CLOUD_(PROJECT|LOCATION)|GENAI_|(GEMINI|VERTEX)_BASE_URL))/,
  hosts: [...GOOGLE_SIGN_IN, "generativelanguage.googleapis.com", "aiplatform.googleapis.com"],
};
