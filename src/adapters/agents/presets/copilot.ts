import { clip, readClosingMessage } from "../common/closing-message.ts";
import { INTERRUPTED, SETTLE_MS } from "../common/hooked-activity.ts";
import { amount, type Fields, fields, list, readUserJson, text } from "../common/json.ts";
import { combine, tagsIn } from "../common/launch-script.ts";
import { failedTurn, quotaStop } from "../common/quota-stop.ts";
import { hookCommand, hookedSetup } from "../common/signals.ts";
import { type LineReader, modelAndDay } from "../common/usage-ledger.ts";
import { filesNamedIn, userFiles } from "../common/user-files.ts";
import {
  type Hooks,
  KEYCHAINS,
  ownState,
  type Preparation,
  type Preset,
  serverHosts,
  type TurnReading,
  USUAL,
} from "./preset.ts";

const EVENT_NAMES = { sessionStart: "SessionStart", userPromptSubmitted: "UserPromptSubmit", agentStop: "Stop" };
const CARRIED = ["*.md", "agents", "hooks", "instructions", "skills"];
const TURN_EVENTS =
  /^(user\.message|assistant\.(message|turn_start)|tool\.execution_\w+|permission\.(requested|completed)|session\.error|abort)$/;

/** Where the turn stands by its last event. `hasStopped` once the hook for its end has fired. */
function standing(event: Fields, hasStopped: boolean): TurnReading {
  const data = fields(event.data);
  const at = Date.parse(text(event.timestamp) ?? "");
  switch (event.type) {
    case "abort":
      return { activity: INTERRUPTED };
    case "session.error": {
      const isLimit = data.errorType === "quota" || data.errorType === "rate_limit";
      return { activity: (isLimit ? quotaStop : failedTurn)(text(data.message) ?? "The model API failed.", at) };
    }
    case "permission.requested": {
      if (Math.abs(Date.now() - at) < SETTLE_MS) return { isDeaf: true };
      const { kind, fullCommandText, fileName } = fields(data.permissionRequest);
      const question = clip(`May the agent use ${text(kind) ?? "a tool"}? ${text(fullCommandText ?? fileName) ?? ""}`);
      return { activity: { kind: "asking", question, dialog: true } };
    }
    case "tool.execution_start":
      // A message sends a running command to the background. At other times it waits for the model's answer.
      return {};
    default: {
      const isLastWord = event.type === "assistant.message" && list(data.toolRequests).length === 0;
      return hasStopped && isLastWord ? { activity: readClosingMessage(text(data.content) ?? "") } : { isDeaf: true };
    }
  }
}

const hooks: Hooks = {
  async prepare({ host, line, userPath }, request): Promise<Preparation> {
    const configDir = ownState(request);
    const read = (name: string): Promise<Fields> =>
      readUserJson(host, userPath(`.copilot/${name}`), { comments: true });
    const [config, settings, { mcpServers }] = await Promise.all([
      read("config.json"),
      read("settings.json"),
      read("mcp-config.json"),
    ]);
    const isHooked = (settings.disableAllHooks ?? config.disableAllHooks) !== true;
    const userHooks = isHooked ? fields(settings.hooks ?? config.hooks) : {};
    const added = Object.entries(EVENT_NAMES).map(([name, event]) => [
      name,
      [...list(userHooks[name]), { type: "command", bash: hookCommand(request, event).command }],
    ]);
    const seeds = {
      // Trust also loads the repository's hooks and servers.
      "config.json": JSON.stringify({
        ...config,
        hooks: undefined,
        disableAllHooks: undefined,
        trustedFolders: request.judging ? [] : [request.worktree],
      }),
      "settings.json": JSON.stringify({
        ...settings,
        trustedFolders: undefined,
        disableAllHooks: false,
        hooks: { ...userHooks, ...Object.fromEntries(added) },
      }),
    };
    const carried = CARRIED.filter((name) => isHooked || name !== "hooks");
    const files = await userFiles(host, line, {
      carried: { paths: carried.map((name) => userPath(`.copilot/${name}`)), configDir },
      readable: filesNamedIn(JSON.stringify([userHooks, mcpServers]), host.home),
    });
    return combine(hookedSetup(request, configDir, seeds), files, {
      env: { COPILOT_AUTO_UPDATE: "false" },
      hosts: serverHosts(mcpServers),
    });
  },
  sessionOf: ({ sessionId }, place) => ({
    session_id: sessionId,
    transcript_path: `${ownState(place)}/session-state/${sessionId}/events.jsonl`,
  }),
  conversation: '"type":"user.message"',
  readTurn(turn, lines): TurnReading {
    const events = lines.filter(({ type, agentId }) => agentId === undefined && TURN_EVENTS.test(text(type) ?? ""));
    // No hook fires for a message that is typed during a turn.
    const said = events.flatMap(({ type, data }) => (type === "user.message" ? [text(fields(data).content)] : []));
    const last = events.at(-1) ?? {};
    const hasStopped = turn.event === "Stop";
    const lastAt = Date.parse(text(last.timestamp) ?? "");
    const isOfThisTurn = hasStopped || lastAt >= Math.floor(turn.at);
    const reading = standing(isOfThisTurn ? last : {}, hasStopped);
    // A turn can also end on a tool call, as it does in autopilot.
    const isOver = hasStopped && !(lastAt > turn.at) && Math.abs(Date.now() - turn.at) >= SETTLE_MS;
    const lastWords = events.findLast(({ type }) => type === "assistant.message");
    const ending = isOver ? readClosingMessage(text(fields(lastWords?.data).content) ?? "") : undefined;
    return { ...reading, activity: reading.activity ?? ending, received: tagsIn(said.join("\n")) };
  },
  usage: {
    directory: "session-state",
    // Its input includes what was cached, and its `cost` counts premium requests, not dollars.
    read({ type, id, data, timestamp }): ReturnType<LineReader> {
      if (type !== "session.usage_record" || typeof id !== "string") return undefined;
      const used = fields(fields(data).usage);
      const [cacheRead, cacheWrite] = [amount(used.cacheReadTokens), amount(used.cacheWriteTokens)];
      const input = amount(amount(used.inputTokens) - cacheRead - cacheWrite);
      const usage = { input, output: amount(used.outputTokens), cacheRead, cacheWrite };
      return { id, usage: { ...modelAndDay(used.model, timestamp), ...usage } };
    },
  },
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
  keyFiles: [".copilot/config.json"],
  settings: [".copilot/mcp-config.json"],
  hooks,
  onMacos: [KEYCHAINS],
  // Not GH_TOKEN or GITHUB_TOKEN, which it would also take: those can push.
  keys: /^COPILOT_(GITHUB_TOKEN|PROVIDER_API_KEY)$/,
  variables: /^COPILOT_(MODEL$|PROVIDER_)/,
  hosts: ["github.com", "api.github.com", "*.githubcopilot.com", "copilot-proxy.githubusercontent.com"],
};
