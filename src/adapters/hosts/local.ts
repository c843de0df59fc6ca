import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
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
const UNREADABLE = new Set(["ENOENT", "ENOTDIR", "ELOOP", "ENXIO", "EACCES"]);

async function exec(inherited: Environment, command: Command, options: ExecOptions = {}): Promise<ExecResult> {
  const [program = "", ...args] = command.argv;
  const child = execa(program, args, {
    cwd: command.cwd,
    env: command.cleanEnv ? command.env : { ...inherited, ...command.env },
    extendEnv: false,
    reject: false,
    stripFinalNewline: false,
    ...(options.input === undefined ? { stdin: "ignore" } : { input: options.input }),
  });
  const stopReading = (): void => {
    child.stdout.destroy();
    child.stderr.destroy();
  };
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
    stopReading();
  }, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const result = await child;
  clearTimeout(timer);
  clearTimeout(draining);
  return {
    exitCode: timedOut ? 124 : (result.exitCode ?? (result.code === "ENOENT" ? 127 : 1)),
    stdout: result.stdout ?? "",
    stderr: result.stderr || (result.exitCode === undefined ? (result.originalMessage ?? "") : ""),
    timedOut,
  };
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

export function localHost(variables: NodeJS.ProcessEnv = process.env): Host {
  const env = Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => !WITHHELD.has(entry[0])),
  );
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
