import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { localHost } from "../../src/adapters/hosts/local.ts";

export const PROJECT_ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CREW_BIN = join(PROJECT_ROOT, "bin/crew.js");

export function writeFile(path: string, content: string | Uint8Array, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

/** Directly under /tmp, because a socket's path must be short. */
export const createRoot = () => realpathSync(mkdtempSync("/tmp/crew-"));

/** A fresh HOME, an empty environment and a private tmux server. Tests get one from `useMachine`. */
export function createMachine(root = createRoot()) {
  const home = join(root, "home");
  const bin = join(root, "bin");
  const env: Record<string, string> = {
    HOME: home,
    PATH: `${bin}:${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/opt/homebrew/bin`,
    LANG: "C.UTF-8",
    TMUX_TMPDIR: root,
  };
  mkdirSync(bin);
  writeFile(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
  const cleanups: (() => unknown)[] = [];

  /** Never rejects: look at `exitCode`, `stdout`, `stderr` and `all`. */
  const run = (argv: string[], options: { cwd?: string; env?: object; input?: string; detached?: boolean } = {}) =>
    execa(argv[0], argv.slice(1), {
      cwd: home,
      input: "",
      ...options,
      env: { ...env, ...options.env },
      extendEnv: false,
      reject: false,
      all: true,
    });

  return {
    root,
    home,
    /** Change it before running anything that should see the change. */
    env,
    stateDir: join(home, ".local/state/groundcrew"),
    run,
    crew: (...args: string[]) => run([process.execPath, CREW_BIN, ...args]),
    tmux: (...args: string[]) => run(["tmux", ...args]),
    host: () => localHost(env),
    /** Puts a program first on PATH. */
    program: (name: string, script: string) => writeFile(join(bin, name), script, 0o755),
    async git(cwd: string, ...args: string[]) {
      const result = await run(["git", ...args], { cwd });
      if (result.exitCode !== 0) throw new Error(`git ${args.join(" ")}: ${result.all}`);
      return result.stdout;
    },
    onDispose: (cleanup: () => unknown) => cleanups.push(cleanup),
    /** `keepRoot` is for a root with something mounted in it. */
    async dispose({ keepRoot = false } = {}) {
      for (const cleanup of cleanups.reverse()) await cleanup();
      await run(["tmux", "kill-server"]);
      // A proxy that is just starting can add a file meanwhile, and rmSync's own retries do not look again.
      // Only root can empty a folder that a test has made read-only.
      await run(["sh", "-c", 'rm -rf "$1" || { chmod -R u+rwX "$1"; rm -rf "$1"; }', "sh", root]);
      if (!keepRoot) rmSync(root, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

export type Machine = ReturnType<typeof createMachine>;
