import { type Claim, resultClaim, resultObject } from "../common/answer.ts";
import { fields, text } from "../common/json.ts";
import { tokenExpiry } from "../common/shared-login.ts";
import { GOOGLE_SIGN_IN, KEYCHAINS, type Preset, USUAL } from "./preset.ts";

export const CURSOR: Preset = {
  ...USUAL,
  install: "Install the Cursor CLI",
  signIn: "Run `cursor-agent login`, or set CURSOR_API_KEY.",
  promptPrefix: "",
  headless: { args: ["-p", "--output-format", "json"], promptPrefix: "", read: resultClaim },
  oneShot: ["-p", "--print"],
  approvals: [[["--force"], "-f", "--yolo"], [["--approve-mcps"]], [["--sandbox", "disabled"]]],
  trust: ["--trust"],
  login: {
    vendor: "cursor-agent",
    signIn: "cursor-agent login",
    file: ".config/cursor/auth.json",
    expiresAt: ({ accessToken }) => tokenExpiry(accessToken),
  },
  settings: [".cursor/cli-config.json", ".cursor/mcp.json"],
  readable: [".cursor/rules", ".cursor/commands", ".cursor/skills"],
  onMacos: [KEYCHAINS, ".config/cursor/auth.json", ".cursor/auth.json"],
  keys: /^CURSOR_API_KEY$/,
  variables: /^CURSOR_API_/,
  hosts: ["*.cursor.sh", "cursor.com"],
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
  login: {
    vendor: "agy",
    signIn: "agy",
    file: ".gemini/antigravity-cli/antigravity-oauth-token",
    expiresAt: ({ token }) => Date.parse(text(fields(token).expiry) ?? "") || undefined,
  },
  settings: [".gemini/antigravity-cli/settings.json", ".gemini/GEMINI.md"],
  onMacos: [KEYCHAINS, ".gemini/antigravity-cli/antigravity-oauth-token"],
  keys: /^GEMINI_API_KEY$/,
  variables: /^GOOGLE_CLOUD_PROJECT$/,
  hosts: [...GOOGLE_SIGN_IN, "daily-cloudcode-pa.googleapis.com", "lh3.googleusercontent.com"],
};
