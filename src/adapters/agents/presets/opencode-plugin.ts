import type * as FileSystem from "node:fs";
import { MESSAGE_TAG_PATTERN } from "../../../domain/agent.ts";

export interface PluginOptions {
  /** Where to keep what hook.sh keeps for other agents. */
  signals: string;
  transcripts: string;
  /** The session that this launch continues, and the file that holds the launch's prompt. */
  resumed: string | undefined;
  prompt: string;
  /** For the commands that it runs, which should not follow its own directories into the run. */
  commandEnv: Record<string, string>;
}

interface Info {
  id: string;
  role?: string;
  parentID?: string;
  agent?: string;
  model?: object;
  time?: { completed?: number };
}

interface Part {
  type: string;
  text?: string;
}

interface Client {
  session: {
    list(): Promise<{ data?: Info[] }>;
    messages(request: object): Promise<{ data?: { info: Info; parts: Part[] }[] }>;
    promptAsync(request: object): Promise<unknown>;
  };
}

interface OpencodeEvent {
  type: string;
  properties: {
    sessionID?: string;
    info?: Info;
    permission?: string;
    patterns?: string[];
    status?: { type: string; message?: string; next?: number };
    error?: { name?: string; data?: { message?: string } };
  };
}

/** Runs inside opencode, from its source text, so it may use nothing but its arguments. */
function plugin(fs: typeof FileSystem, options: PluginOptions, tagPattern: RegExp, client: Client): object {
  const { signals, transcripts, resumed } = options;
  /** opencode drops `--prompt` when it continues a session. `opencode run` does not. */
  const owesPrompt = resumed !== undefined && !process.argv.includes("run") && fs.statSync(options.prompt).size > 0;
  const subagents = new Set<string>();
  let main: string | undefined;
  let isInTurn = false;
  let lastWords = "";
  let hasSubmitted = false;

  const keep = (name: string, event: string, payload: object): void => {
    fs.writeFileSync(`${signals}/${name}.new`, `${event}\n${JSON.stringify(payload)}`);
    fs.renameSync(`${signals}/${name}.new`, `${signals}/${name}`);
  };
  const note = (line: object): void => {
    fs.mkdirSync(transcripts, { recursive: true });
    fs.appendFileSync(`${transcripts}/${main}.jsonl`, `${JSON.stringify({ ...line, timestamp: new Date() })}\n`);
  };
  const end = (event: string, text: string | undefined): void => {
    if (isInTurn) keep("turn", event, { text });
    isInTurn = false;
  };
  const submitPrompt = async (): Promise<void> => {
    const id = resumed === "latest" ? (await client.session.list()).data?.find((one) => !one.parentID)?.id : resumed;
    const earlier = await client.session.messages({ path: { id } });
    const { agent, model } = earlier.data?.findLast(({ info }) => info.role === "user")?.info ?? {};
    const parts = [{ type: "text", text: fs.readFileSync(options.prompt, "utf8") }];
    // Should a later version submit the prompt itself, it is not given twice.
    if (!hasSubmitted) await client.session.promptAsync({ path: { id }, body: { agent, model, parts } });
  };
  // It answers no request until its plugins have loaded.
  if (owesPrompt) setTimeout(() => submitPrompt().catch((error) => keep("turn", "StopFailure", { text: `${error}` })));

  return {
    "shell.env": async (_: unknown, { env }: { env: object }) => void Object.assign(env, options.commandEnv),
    "chat.message": async ({ sessionID }: { sessionID: string }, { parts }: { parts: Part[] }) => {
      if (subagents.has(sessionID)) return;
      main = sessionID;
      isInTurn = hasSubmitted = true;
      lastWords = "";
      note({ role: "user" });
      keep("session", "SessionStart", { session_id: main, transcript_path: `${transcripts}/${main}.jsonl` });
      keep("turn", "UserPromptSubmit", {});
      const tags = parts.flatMap(({ text }) => text?.match(tagPattern) ?? []);
      fs.appendFileSync(`${signals}/received`, tags.map((tag) => `${tag}\n`).join(""));
    },
    "experimental.text.complete": async ({ sessionID }: { sessionID: string }, { text }: { text: string }) => {
      if (sessionID === main) lastWords = text;
    },
    event: async ({ event: { type, properties } }: { event: OpencodeEvent }) => {
      const { sessionID, info, error, status } = properties;
      if (type === "session.created" && info?.parentID) subagents.add(info.id);
      if (type === "message.updated" && info?.time?.completed) note(info);
      if (type === "permission.asked") {
        keep("turn", "PermissionRequest", {
          text: `May the agent use ${properties.permission}? ${properties.patterns}`,
        });
      }
      if (type === "permission.replied" && isInTurn) keep("turn", "PreToolUse", {});
      if (sessionID !== undefined && sessionID !== main) return;
      if (type === "session.status" && status?.type === "busy" && !isInTurn && main !== undefined) {
        // It goes on by itself after some errors, such as a full context.
        isInTurn = true;
        keep("turn", "PreToolUse", {});
      }
      // It would wait out a usage limit for hours, in the run's slot.
      if (type === "session.status" && status?.type === "retry" && (status.next ?? 0) > Date.now() + 120_000) {
        end("StopFailure", `Usage limit reached, try again in ${Math.ceil(((status.next ?? 0) - Date.now()) / 1000)}s`);
      }
      if (type === "session.error" && sessionID !== undefined && error?.name !== "ContextOverflowError") {
        end(error?.name === "MessageAbortedError" ? "Interrupt" : "StopFailure", error?.data?.message ?? error?.name);
      }
      if (type === "session.idle") end("Stop", lastWords);
    },
  };
}

/** The module that tells crew what opencode does. */
export function pluginSource(options: PluginOptions): string {
  const call = `(${plugin})(fs, ${JSON.stringify(options)}, ${MESSAGE_TAG_PATTERN}, client)`;
  return `import fs from "node:fs";\nexport const Crew = async ({ client }) => ${call};\n`;
}
