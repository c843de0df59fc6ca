import type { AgentPlace, AgentRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { quote, shellLine } from "../../../os/shell.ts";
import { decodeText } from "../../../os/text.ts";
import { type Fields, fields, list, parseFields, readText, sessionIdOf, text } from "./json.ts";
import { type Setup, tagsIn } from "./launch-script.ts";
import hook from "./sh/hook.sh";

type Launched = AgentPlace & { sequence: number };

export const COMMON_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PermissionRequest",
  "Stop",
];

export interface Signal {
  event: string;
  payload: Fields;
  at: number;
}

export interface Signals {
  /** The last event that says where the turn stands. */
  turn: Signal | undefined;
  /** When a tool last returned. That can be after the turn's end, so it is kept apart. */
  pulseAt: number;
  session: { id: string; transcript: string } | undefined;
  received: string[];
}

export function signalsDir({ stateDir, sequence }: Launched): string {
  return `${stateDir}/signals/${sequence}`;
}

export function hookCommand(request: Launched, event: string): Fields {
  return {
    type: "command",
    command: shellLine(["/bin/sh", `${request.inputDir}/hook.sh`, signalsDir(request), event]),
  };
}

/** The `hooks` setting, in the shape that most agents share: the user's, then crew's. `names` renames events. */
export function withHooks(
  userHooks: unknown,
  request: Launched,
  events: readonly string[],
  names: Readonly<Record<string, string>> = {},
): Fields {
  const hooks = fields(userHooks);
  const added = events.map((event) => {
    const name = names[event] ?? event;
    return [name, [...list(hooks[name]), { hooks: [hookCommand(request, event)] }]];
  });
  return { ...hooks, ...Object.fromEntries(added) };
}

/** Makes the agent's config directory from `seeds`, and the place for this launch's signals. */
export function hookedSetup(request: AgentRequest, configDir: string, seeds: Record<string, string>): Partial<Setup> {
  const files = Object.entries(seeds).map(([name, content]) => ({ path: `${request.inputDir}/seed/${name}`, content }));
  const copies = Object.keys(seeds).map((name) => `${configDir}/${name}`);
  return {
    files: [...files, { path: `${request.inputDir}/hook.sh`, content: hook.text }],
    steps: [
      shellLine(["rm", "-rf", signalsDir(request), ...copies]),
      `mkdir -p ${quote(configDir)} ${quote(signalsDir(request))} || exit 126`,
      `${shellLine(["cp", ...files.map(({ path }) => path), configDir])} || exit 126`,
    ],
  };
}

export async function readSignal(host: Host, launch: Launched, name: string): Promise<Signal | undefined> {
  const file = await host.read(`${signalsDir(launch)}/${name}`, { within: launch.stateDir });
  if (file === undefined) return undefined;
  const [, event = "", payload] = /^(\w*)\n(.*)/s.exec(decodeText(file.content)) ?? [];
  return { event, payload: parseFields(payload), at: file.modifiedAt };
}

/** `sessionOf` is for an agent that names its session and transcript in another way. */
export async function readSignals(
  host: Host,
  launch: Launched,
  sessionOf = (payload: Fields): Fields => payload,
): Promise<Signals> {
  // `received` is written last and read first, so a message is never reported with the turn before it.
  const [received, turn, pulse, start] = await Promise.all([
    readText(host, `${signalsDir(launch)}/received`, { within: launch.stateDir, offset: -65_536 }),
    readSignal(host, launch, "turn"),
    readSignal(host, launch, "pulse"),
    readSignal(host, launch, "session"),
  ]);
  const { session_id, transcript_path } = sessionOf(start?.payload ?? {});
  const id = sessionIdOf(session_id);
  const transcript = text(transcript_path) ?? "";
  const isPath = /^(\/[^/\0]+)+$/.test(transcript) && transcript.length < 1000;
  const usable = isPath && transcript.split("/").every((part) => Buffer.byteLength(part) < 256);
  return {
    turn,
    pulseAt: pulse?.at ?? 0,
    // Gemini CLI's file has only the start of the id in its name.
    session: usable && id !== undefined && transcript.includes(id.slice(0, 8)) ? { id, transcript } : undefined,
    received: tagsIn(received ?? ""),
  };
}
