import { type AgentLaunch, type AgentReport, type AgentRequest, MESSAGE_TAG_PATTERN } from "../../../domain/agent.ts";
import type { Environment, FileWrite, Host } from "../../../domain/host.ts";
import { quote, shellLine } from "../../../os/shell.ts";
import { type CommandLine, WORKTREE_VARIABLE } from "./command-line.ts";

/** Linux takes 131,071 bytes in one argument; the rest is room for an option's name. */
const MAX_ARGUMENT = 131_000;

/** What an agent needs around it, whatever it is asked to do. */
export interface Setup {
  /** Shell lines that run first, inside the sandbox. */
  steps: string[];
  files: FileWrite[];
  env: Environment;
  readable: string[];
  writable: string[];
  hosts: string[];
}

export interface Invocation {
  args: string[];
  /** `"stdin"`, or what the last argument has before the prompt, such as `--prompt=`. */
  prompt: "stdin" | { prefix: string };
  /** Keeps a copy of stdout there. */
  keepOutput?: string;
}

export const AS_ARGUMENT = { prefix: "" };

export function combine(...parts: Partial<Setup>[]): Setup {
  const paths = (key: "readable" | "writable" | "hosts"): string[] => [
    ...new Set(parts.flatMap((part) => part[key] ?? [])),
  ];
  return {
    steps: parts.flatMap((part) => part.steps ?? []),
    files: parts.flatMap((part) => part.files ?? []),
    env: Object.assign({}, ...parts.map((part) => part.env)),
    readable: paths("readable"),
    writable: paths("writable"),
    hosts: paths("hosts"),
  };
}

export function pickVariables(env: Environment, wanted: RegExp | readonly string[]): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => (wanted instanceof RegExp ? wanted.test(name) : wanted.includes(name))),
  );
}

export function hostsOf(urls: readonly unknown[]): string[] {
  return urls.flatMap((url) => (typeof url === "string" && URL.canParse(url) && new URL(url).hostname) || []);
}

/** The hosts in variables such as ANTHROPIC_BASE_URL. */
export function endpointHosts(env: Environment): string[] {
  return hostsOf(Object.values(pickVariables(env, /_(URL|ENDPOINT)$/)));
}

export function promptPath({ inputDir, sequence }: Pick<AgentRequest, "inputDir" | "sequence">): string {
  return `${inputDir}/prompt-${sequence}.md`;
}

export function tagsIn(text: string): string[] {
  return [...new Set(text.match(MESSAGE_TAG_PATTERN))];
}

/** The report of an agent that says nothing until it exits. */
export function untilExit(prompt: string): AgentReport {
  return { activity: { kind: "working" }, activeAt: undefined, sessionId: undefined, received: tagsIn(prompt) };
}

function promptArgument(request: AgentRequest): string {
  const path = promptPath(request);
  if (Buffer.byteLength(request.prompt) <= MAX_ARGUMENT && !request.prompt.includes("\0")) {
    // The full stop keeps the shell from dropping final newlines.
    return `crew_prompt=$(cat ${quote(path)} && echo .) || exit 126\ncrew_prompt=\${crew_prompt%.}`;
  }
  const pointer = `Your instructions are in the file ${path} because they cannot be passed here. Read all of it, then follow it.`;
  return `crew_prompt=${quote([pointer, ...tagsIn(request.prompt).slice(-1000)].join(" "))}`;
}

export function buildLaunch(
  host: Host,
  line: CommandLine,
  request: AgentRequest,
  { steps, files, env, ...access }: Setup,
  { args, prompt, keepOutput }: Invocation,
): AgentLaunch {
  const script = `${request.inputDir}/launch-${request.sequence}.sh`;
  const call = `${line.text} ${shellLine(args)}`;
  const run =
    prompt === "stdin"
      ? `${call} <${quote(promptPath(request))}`
      : request.prompt === ""
        ? call
        : `${promptArgument(request)}\n${call} ${prompt.prefix}"$crew_prompt"`;
  const lines = [
    ...steps,
    `${WORKTREE_VARIABLE}=${quote(request.worktree)}`,
    keepOutput === undefined ? run : `${run} >${quote(keepOutput)}\nset -- $?\ncat ${quote(keepOutput)}\nexit "$1"`,
  ];
  return {
    command: {
      argv: ["/bin/sh", script],
      cwd: request.worktree,
      env: { ...pickVariables(host.env, line.variables), ...env },
    },
    files: [
      ...files,
      { path: promptPath(request), content: request.prompt },
      { path: script, content: `${lines.join("\n")}\n` },
    ],
    ...access,
  };
}

export function option(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [name, value];
}
