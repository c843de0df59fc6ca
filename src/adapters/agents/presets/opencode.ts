import { scriptText } from "../../../os/shell.ts";
import type { Claim } from "../common/answer.ts";
import { clip, readClosingMessage } from "../common/closing-message.ts";
import { INTERRUPTED, SETTLE_MS } from "../common/hooked-activity.ts";
import { amount, fields, list, parseFields, parseLines, text } from "../common/json.ts";
import { combine, hostsOf, pickVariables, promptPath } from "../common/launch-script.ts";
import { failedTurn } from "../common/quota-stop.ts";
import { signalsDir } from "../common/signals.ts";
import { type LineReader, modelAndDay } from "../common/usage-ledger.ts";
import { userFiles } from "../common/user-files.ts";
import { pluginSource } from "./opencode-plugin.ts";
import { type Hooks, ownState, type Preparation, type Preset, type TurnReading, USUAL } from "./preset.ts";
import makeDirectories from "./sh/opencode-directories.sh";

const TRANSCRIPTS = "crew";

const hooks: Hooks = {
  async prepare({ host, line }, request): Promise<Preparation> {
    const own = ownState(request);
    const { XDG_CONFIG_HOME = `${host.home}/.config`, XDG_STATE_HOME = `${host.home}/.local/state` } = line.env;
    const userDirectory = `${XDG_CONFIG_HOME}/opencode`;
    const [files, choice, ...configs] = await Promise.all([
      userFiles(host, line, { readable: [userDirectory] }),
      // The model that the user last picked.
      host.read(`${XDG_STATE_HOME}/opencode/model.json`),
      ...["json", "jsonc"].map((type) => host.read(`${userDirectory}/opencode.${type}`)),
    ]);
    const config = configs.map((file) => file?.content ?? "").join("\n");
    const matches = (pattern: RegExp): string[] => [...config.matchAll(pattern)].map(([, found = ""]) => found);
    const plugin = `${request.inputDir}/plugin-${request.sequence}.js`;
    const seed = `${request.inputDir}/seed/model.json`;
    const source = pluginSource({
      signals: signalsDir(request),
      transcripts: `${own}/${TRANSCRIPTS}`,
      resumed: request.sessionId,
      prompt: promptPath(request),
      commandEnv: Object.fromEntries(
        Object.entries({ CONFIG: ".config", DATA: ".local/share", STATE: ".local/state" }).map(([kind, usual]) => {
          const name = `XDG_${kind}_HOME`;
          return [name, (request.confined ? undefined : line.env[name]) ?? `${host.home}/${usual}`];
        }),
      ),
    });
    const inline = parseFields(line.env.OPENCODE_CONFIG_CONTENT);
    const permission = typeof inline.permission === "string" ? { "*": inline.permission } : fields(inline.permission);
    const inputs = { own, user_directory: userDirectory, signals: signalsDir(request), model_choice: seed };
    return combine(files, {
      files: [
        { path: plugin, content: source },
        { path: seed, content: choice?.content ?? "{}" },
      ],
      steps: [`(\n${scriptText(makeDirectories, inputs)}\n) || exit 126`],
      hosts: hostsOf(matches(/"(?:baseURL|url)"\s*:\s*"([^"]+)"/g)),
      env: {
        ...pickVariables(host.env, matches(/\{env:(\w+)\}/g)),
        XDG_CONFIG_HOME: `${own}/config`,
        XDG_STATE_HOME: `${own}/state`,
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        // A question in a dialog cannot be answered from the ticket.
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          ...inline,
          plugin: [...list(inline.plugin), plugin],
          permission: { ...permission, question: "deny" },
        }),
        ...(request.judging && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
      },
    });
  },
  variables: ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "OPENCODE_CONFIG_CONTENT"],
  conversation: '"role":"user"',
  readTurn({ event, payload, at }): TurnReading {
    const said = text(payload.text) ?? "";
    if (event === "Stop") return { activity: readClosingMessage(said) };
    if (event === "StopFailure") return { activity: failedTurn(said, at) };
    if (event === "Interrupt") return { activity: INTERRUPTED };
    if (event !== "PermissionRequest") return {};
    // With `--auto` it asks too, and answers itself.
    if (Math.abs(Date.now() - at) < SETTLE_MS) return { isDeaf: true };
    return { activity: { kind: "asking", question: clip(said), dialog: true } };
  },
  usage: {
    directory: TRANSCRIPTS,
    read({ id, tokens, cost, modelID, timestamp }): ReturnType<LineReader> {
      const { input, output, reasoning, cache } = fields(tokens);
      if (typeof id !== "string" || amount(input) + amount(output) === 0) return undefined;
      const usage = {
        input: amount(input),
        output: amount(output) + amount(reasoning),
        cacheRead: amount(fields(cache).read),
        cacheWrite: amount(fields(cache).write),
        ...(amount(cost) > 0 && { costUsd: amount(cost) }),
      };
      return { id, usage: { ...modelAndDay(modelID, timestamp), ...usage } };
    },
  },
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
  login: {
    vendor: "opencode",
    package: "opencode-ai",
    signIn: "opencode auth login",
    file: ".local/share/opencode/auth.json",
    expiresAt(providers): number | undefined {
      const renewable = Object.entries(providers).filter(([name]) => !name.startsWith("github-copilot"));
      const times = renewable.flatMap(([, login]) => (fields(login).refresh && amount(fields(login).expires)) || []);
      return times.length === 0 ? undefined : Math.min(...times.map(Number));
    },
  },
  hooks,
  onMacos: [],
  keys: /^(OPENCODE|ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI)_API_KEY$/,
  variables: /^(ANTHROPIC|OPENAI)_BASE_URL$/,
  hosts: [
    ...["models.dev", "models.opencode.ai", "opencode.ai", "openrouter.ai", "generativelanguage.googleapis.com"],
    ...["api.anthropic.com", "api.openai.com", "auth.openai.com", "chatgpt.com", "*.githubcopilot.com"],
  ],
};
