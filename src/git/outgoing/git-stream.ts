import { spawn } from "node:child_process";
import { CrewError } from "../../domain/errors.ts";
import type { Environment } from "../../domain/host.ts";
import { lastLines } from "../../os/text.ts";

const TIMEOUT_MS = 10 * 60_000;
const MAX_ERROR_LENGTH = 4000;

/** A clone on this machine. */
export interface Clone {
  path: string;
  env: Environment;
}

export interface GitOptions {
  input?: string;
  /** An exit code besides 0 that is no failure. */
  allowed?: number;
}

/** Git's output as it comes, since it can be larger than memory. It throws unless git ends well. */
export async function* streamGit(clone: Clone, args: string[], options: GitOptions = {}): AsyncGenerator<Buffer> {
  const child = spawn("git", ["-C", clone.path, ...args], {
    // A push sends the real objects, whatever a replace ref shows in their place.
    env: { ...clone.env, GIT_TERMINAL_PROMPT: "0", GIT_NO_REPLACE_OBJECTS: "1" },
  });
  const timer = setTimeout(() => child.kill(), TIMEOUT_MS);
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors = (errors + chunk).slice(-MAX_ERROR_LENGTH);
  });
  const ended = new Promise<number | string | null>((resolve) => {
    child.once("error", (error) => resolve(error.message));
    child.once("close", (code, signal) => resolve(code ?? (child.killed ? "it timed out" : signal)));
  });
  // Git's exit code says why it stopped reading.
  child.stdin.on("error", () => {}).end(options.input);
  try {
    yield* child.stdout;
    const ending = await ended;
    if (ending === 0 || ending === options.allowed) return;
    const why = lastLines(errors, 5) || (typeof ending === "number" ? `exit code ${ending}` : ending);
    throw new CrewError(`git could not read ${clone.path}: ${why}`);
  } finally {
    clearTimeout(timer);
    child.kill();
  }
}

/** Git's output, record by record. */
export async function* gitRecords(
  clone: Clone,
  args: string[],
  { separator = "\n", ...options }: GitOptions & { separator?: string } = {},
): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of streamGit(clone, args, options)) {
    const records = (rest + decoder.decode(chunk, { stream: true })).split(separator);
    rest = records.pop() ?? "";
    yield* records;
  }
  if (rest !== "") yield rest;
}

export async function gitLines(clone: Clone, args: string[], options?: GitOptions): Promise<string[]> {
  const lines: string[] = [];
  for await (const line of gitRecords(clone, args, options)) lines.push(line);
  return lines;
}
