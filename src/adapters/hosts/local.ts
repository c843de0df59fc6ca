import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import {
  type Command,
  DEFAULT_READ_LIMIT,
  DEFAULT_TIMEOUT_MS,
  type Environment,
  type ExecOptions,
  type ExecResult,
  type FileSlice,
  type Host,
  LOCAL_HOST,
  type ReadOptions,
} from "../../domain/host.ts";
import { replaceFile, unlessThrown } from "../../os/files.ts";
import { stateDir } from "../../os/paths.ts";
import { endingDescendants } from "../../os/processes.ts";
import { WITHHELD } from "../../os/withheld.ts";

const DRAIN_MS = 250;
const KILL_AFTER_MS = 5000;
const MAX_OUTPUT_BYTES = 100e6;
const UNREADABLE = new Set(["ENOENT", "ENOTDIR", "ELOOP", "ENXIO", "EACCES"]);

const running = new Set<ChildProcess>();
process.once("exit", () => {
  for (const child of running) child.kill();
});

/** Not through execa, whose set-up and quoting of long scripts would add a twentieth to every short command. */
async function run(inherited: Environment, command: Command, options: ExecOptions): Promise<ExecResult> {
  const [program = "", ...args] = command.argv;
  const env = command.cleanEnv ? command.env : { ...inherited, ...command.env };
  const stdin = options.input === undefined ? "ignore" : "pipe";
  const child = spawn(program, args, { cwd: command.cwd, env: env ?? {}, stdio: [stdin, "pipe", "pipe"] });
  running.add(child);
  // A command need not read all of its input.
  child.stdin?.on("error", () => {}).end(options.input);
  const stopReading = (): void => {
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  let room = MAX_OUTPUT_BYTES;
  const output = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    stream?.on("data", (chunk: Buffer) => {
      room -= chunk.length;
      if (room < 0) stopReading();
      else chunks.push(chunk);
    });
    return chunks;
  });
  // A daemon that the command started may hold its output open for good.
  let draining: NodeJS.Timeout | undefined;
  child.once("exit", () => {
    draining = setTimeout(() => setImmediate(stopReading), DRAIN_MS);
  });
  let timedOut = false;
  const timer = setTimeout(async () => {
    timedOut = true;
    // Stopped first, or a script would answer the end of one command by starting its next.
    child.kill("SIGSTOP");
    // Children stay in crew's process group so that they die with it, which leaves the tree to be walked.
    if (child.pid !== undefined) await exec(inherited, endingDescendants(child.pid));
    child.kill();
    child.kill("SIGCONT");
    setTimeout(() => child.kill("SIGKILL"), KILL_AFTER_MS).unref();
    stopReading();
  }, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const [exitCode] = await once(child, "close").finally(() => {
    running.delete(child);
    clearTimeout(timer);
    clearTimeout(draining);
  });
  if (room < 0) throw new Error(`${program} printed more than ${MAX_OUTPUT_BYTES / 1e6} MB`);
  const [stdout = "", stderr = ""] = output.map((chunks) => new TextDecoder().decode(Buffer.concat(chunks)));
  return { exitCode: timedOut ? 124 : (exitCode ?? 1), stdout, stderr, timedOut };
}

function exec(inherited: Environment, command: Command, options: ExecOptions = {}): Promise<ExecResult> {
  return run(inherited, command, options).catch(({ code, message }: NodeJS.ErrnoException) => {
    const stderr = command.cwd && !existsSync(command.cwd) ? `There is no folder ${command.cwd}` : message;
    return { exitCode: code === "ENOENT" ? 127 : 1, stdout: "", stderr, timedOut: false };
  });
}

function read(path: string, { offset = 0, limit = DEFAULT_READ_LIMIT, within }: ReadOptions): FileSlice | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    if (within !== undefined) {
      // On Linux, ask about the file that was opened: the path may have been swapped since.
      const opened = process.platform === "linux" ? `/proc/self/fd/${descriptor}` : path;
      if (!realpathSync.native(opened).startsWith(`${realpathSync.native(within)}/`)) return undefined;
    }
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return undefined;
    const start = offset < 0 ? Math.max(0, stats.size + offset) : offset;
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(limit, stats.size - start)));
    const length = readSync(descriptor, buffer, 0, buffer.length, start);
    return { content: buffer.subarray(0, length), size: stats.size, modifiedAt: stats.mtimeMs };
  } catch (error) {
    if (UNREADABLE.has((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/**
 * cmux puts wrappers of `claude` and other agents first on PATH. They lead into its application, which no sandbox
 * can read, and add hooks of their own. Its `bin` also holds `cmux` itself, so that one only goes last.
 */
function pastCmuxShims(path: string): string {
  const kept = path.split(":").filter((directory) => !/\/(cmux-cli-shims|\.cmuxterm)(\/|$)/.test(directory));
  const isBundled = (directory: string): number => Number(/\/cmux[^/]*\.app\/Contents\//i.test(directory));
  return kept.sort((one, other) => isBundled(one) - isBundled(other)).join(":");
}

export function localHost(variables: NodeJS.ProcessEnv = process.env): Host {
  const env = Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => !WITHHELD.has(entry[0])),
  );
  if (env.PATH) env.PATH = pastCmuxShims(env.PATH);
  // A uid need not have an account, as in a container started with `--user`.
  const account = unlessThrown(() => userInfo());
  return {
    name: LOCAL_HOST,
    platform: process.platform === "darwin" ? "darwin" : "linux",
    arch: process.arch,
    user: account?.username ?? (variables.USER || variables.LOGNAME || "crew"),
    uid: account?.uid ?? process.getuid?.() ?? 0,
    home: env.HOME ?? homedir(),
    env,
    stateDir: stateDir(env),
    secretDir: join(stateDir(env), "secrets"),
    exec: (command, options) => exec(env, command, options),
    interactive: (command) => command,
    read: async (path, options = {}) => read(path, options),
    write: async (files) => {
      for (const { path, content, mode } of files) replaceFile(path, content, { mode });
    },
  };
}
