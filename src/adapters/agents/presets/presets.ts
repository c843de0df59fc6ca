import { type Claim, resultClaim, resultObject } from "../common/answer.ts";
import { fields, parseLines, text } from "../common/json.ts";

/** An agent without hooks, described by its options. */
export interface Preset {
  install: string;
  signIn: string;
  /** What goes before the prompt in the last argument. Joined to an option, a prompt may start with a dash. */
  promptPrefix: string;
  headless: { args: string[]; promptPrefix: string; read(stdout: string): Claim };
  /** With one of these in `cmd`, the agent exits after its turn. */
  oneShot: string[];
  /** Each is the arguments, then the other options that settle the same matter. Only for a confined agent. */
  approvals: [string[], ...string[]][];
  trust: string[];
  effortOption?: string;
  resumeLatest: string[];
  resumeOption: string;
  /** Moves the agent's state, from `replaces` under HOME, into the run. */
  state?: { variable: string; replaces: string };
  /** Under HOME. Each run gets copies. */
  logins: string[];
  settings: string[];
  /** Under HOME, and only read. */
  readable: string[];
  /** Under HOME, and only read: where its login is on macOS, when it cannot be given a copy. */
  onMacos: string[];
  keys: RegExp;
  variables: RegExp;
  hosts: string[];
}

const USUAL = { trust: [], resumeLatest: ["--continue"], resumeOption: "--resume", settings: [], readable: [] };
const KEYCHAINS = "Library/Keychains";
const GOOGLE_SIGN_IN = [
  "oauth2.googleapis.com",
  "www.googleapis.com",
  "accounts.google.com",
  "cloudcode-pa.googleapis.com",
];

export const CURSOR: Preset = {
  ...USUAL,
  install: "Install the Cursor CLI",
  signIn: "Run `cursor-agent login`, or set CURSOR_API_KEY.",
  promptPrefix: "",
  headless: { args: ["-p", "--output-format", "json"], promptPrefix: "", read: resultClaim },
  oneShot: ["-p", "--print"],
  approvals: [[["--force"], "-f", "--yolo"], [["--approve-mcps"]], [["--sandbox", "disabled"]]],
  trust: ["--trust"],
  logins: [".config/cursor/auth.json"],
  settings: [".cursor/cli-config.json", ".cursor/mcp.json"],
  readable: [".cursor/rules", ".cursor/commands", ".cursor/skills"],
  onMacos: [KEYCHAINS, ".config/cursor/auth.json", ".cursor/auth.json"],
  keys: /^CURSOR_API_KEY$/,
  variables: /^CURSOR_API_/,
  hosts: ["*.cursor.sh", "cursor.com"],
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
  logins: [".gemini/oauth_creds.json", ".gemini/.env"],
  settings: [".gemini/settings.json", ".gemini/google_accounts.json", ".gemini/GEMINI.md"],
  onMacos: [KEYCHAINS],
  keys: /^(GEMINI|GOOGLE)_API_KEY$/,
  variables: /^(GEMINI_MODEL$|GOOGLE_(CLOUD_(PROJECT|LOCATION)|GENAI_|(GEMINI|VERTEX)_BASE_URL))/,
  hosts: [...GOOGLE_SIGN_IN, "generativelanguage.googleapis.com", "aiplatform.googleapis.com"],
};

export const COPILOT: Preset = {
  ...USUAL,
  install: "Install it with `npm install -g @github/copilot`",
  signIn: "Set COPILOT_GITHUB_TOKEN to a token that has only the Copilot Requests permission.",
  promptPrefix: "--interactive=",
  headless: { args: ["--silent"], promptPrefix: "--prompt=", read: (stdout) => ({ text: stdout.trim() }) },
  oneShot: ["-p", "--prompt"],
  approvals: [[["--allow-all"], "--yolo"], [["--no-ask-user"]]],
  effortOption: "--reasoning-effort",
  state: { variable: "COPILOT_HOME", replaces: ".copilot" },
  logins: [".copilot/config.json"],
  settings: [".copilot/settings.json", ".copilot/mcp-config.json", ".copilot/copilot-instructions.md"],
  onMacos: [KEYCHAINS],
  // Not GH_TOKEN or GITHUB_TOKEN, which it would also take: those can push.
  keys: /^COPILOT_(GITHUB_TOKEN|PROVIDER_API_KEY)$/,
  variables: /^COPILOT_(MODEL$|PROVIDER_)/,
  hosts: ["github.com", "api.github.com", "*.githubcopilot.com", "copilot-proxy.githubusercontent.com"],
};

export const OPENCODE: Preset = {
  ...USUAL,
  install: "Install it with `npm install -g opencode-ai`",
  signIn: "Run `opencode auth login`, or set your provider's API key.",
  promptPrefix: "--prompt=",
  headless: {
    args: ["run", "--format", "json"],
    promptPrefix: "",
    read(stdout): Claim {
      const events = parseLines(stdout);
      const failure = events.findLast(({ type }) => type === "error");
      const error = fields(failure?.error);
      return {
        text: fields(events.findLast(({ type }) => type === "text")?.part).text,
        error: failure && (text(fields(error.data).message) ?? text(error.name) ?? "It failed."),
        sessionId: events[0]?.sessionID,
      };
    },
  },
  oneShot: ["run"],
  approvals: [[["--auto"], "--dangerously-skip-permissions"]],
  effortOption: "--variant",
  resumeOption: "--session",
  state: { variable: "XDG_DATA_HOME", replaces: ".local/share" },
  logins: [".local/share/opencode/auth.json"],
  readable: [".config/opencode"],
  onMacos: [],
  keys: /^(OPENCODE|ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI)_API_KEY$/,
  variables: /^(ANTHROPIC|OPENAI)_BASE_URL$/,
  hosts: [
    ...["models.dev", "opencode.ai", "openrouter.ai", "generativelanguage.googleapis.com"],
    ...["api.anthropic.com", "api.openai.com", "auth.openai.com", "chatgpt.com"],
  ],
};

export const AGY: Preset = {
  ...USUAL,
  install: "Install the Antigravity CLI",
  signIn: "Run `agy` and sign in. crew cannot see a login that is kept in the keyring.",
  promptPrefix: "-i ",
  headless: {
    // Early versions give up after five minutes otherwise.
    args: ["--output-format", "json", "--print-timeout", "24h"],
    promptPrefix: "-p ",
    read(stdout): Claim {
      const { status, response, error, conversation_id } = resultObject(stdout);
      return { text: response, error: status === "ERROR" ? (error ?? status) : undefined, sessionId: conversation_id };
    },
  },
  oneShot: ["-p", "--print"],
  approvals: [[["--dangerously-skip-permissions"]]],
  effortOption: "--effort",
  resumeLatest: ["-c"],
  resumeOption: "--conversation",
  logins: [".gemini/antigravity-cli/antigravity-oauth-token"],
  settings: [".gemini/antigravity-cli/settings.json", ".gemini/GEMINI.md"],
  onMacos: [KEYCHAINS, ".gemini/antigravity-cli/antigravity-oauth-token"],
  keys: /^GEMINI_API_KEY$/,
  variables: /^GOOGLE_CLOUD_PROJECT$/,
  hosts: [...GOOGLE_SIGN_IN, "daily-cloudcode-pa.googleapis.com", "lh3.googleusercontent.com"],
};
