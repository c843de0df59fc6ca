import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellLine } from "../../../src/os/shell.ts";
import { type Machine, writeFile } from "../machine.ts";

interface Settings {
  /** Only the old verbs: no `workspace`, `paste` or `--force`. */
  legacy?: boolean;
  denied?: boolean;
  failAfterCreating?: boolean;
  /** The user's interactive shell, into which commands are typed. */
  shell?: string;
  /** The first has the focus. */
  windows?: string[];
}

/** Puts a running `cmux` on the machine's PATH. Call it before `machine.host()`. */
export function installCmux(machine: Machine, initial: Settings = {}) {
  const directory = join(machine.root, "cmux");
  const socket = join(directory, "cmux.sock");
  const program = fileURLToPath(new URL("cmux-program.mjs", import.meta.url));
  const tmux = (...args: string[]) => machine.tmux("-S", join(directory, "tmux"), ...args);
  const fileOf = (id: string) => join(directory, "workspaces", id);
  const settings = { shell: "/bin/sh", windows: ["WINDOW-1", "WINDOW-2"] };
  const configure = (changes: Settings) =>
    writeFile(join(directory, "app.json"), JSON.stringify(Object.assign(settings, changes)));

  async function workspaces() {
    const { stdout } = await tmux("list-sessions", "-F", "#{session_name}");
    return (stdout.match(/.+/g) ?? []).map((id) => JSON.parse(readFileSync(fileOf(id), "utf8")));
  }

  mkdirSync(fileOf(""), { recursive: true });
  configure(initial);
  writeFile(socket, "");
  machine.env.CMUX_SOCKET_PATH = socket;
  machine.program("cmux", `#!/bin/sh\nexec ${shellLine([process.execPath, program, directory])} "$@"\n`);
  // Its wrappers come first on PATH, and lead into the application, which no sandbox can read.
  for (const shims of ["cmux.app/Contents/Resources/bin", "cmux-cli-shims/SURFACE-1"]) {
    writeFile(
      join(directory, shims, "claude"),
      "#!/bin/sh\necho 'cmux-claude-wrapper: Operation not permitted'\nexit 126\n",
      0o755,
    );
    machine.env.PATH = `${join(directory, shims)}:${machine.env.PATH}`;
  }
  machine.onDispose(() => tmux("kill-server"));

  return {
    configure,
    workspaces,
    calls: (): string[][] =>
      (readFileSync(join(directory, "calls"), "utf8").match(/.+/g) ?? []).map((line) => JSON.parse(line)),
    async edit(changes: object) {
      for (const workspace of await workspaces()) {
        writeFile(fileOf(workspace.id), JSON.stringify({ ...workspace, ...changes }));
      }
    },
    closeByHand: () => tmux("kill-server"),
    async quit() {
      rmSync(socket);
      await tmux("kill-server");
    },
    /** Workspaces come back under new ids, each with a bare shell. */
    async relaunch() {
      for (const workspace of await workspaces()) {
        const id = randomUUID().toUpperCase();
        writeFile(fileOf(id), JSON.stringify({ ...workspace, id }));
        await tmux("new-session", "-d", "-s", id, "/bin/sh", "-i", ";", "kill-session", "-t", workspace.id);
      }
      rmSync(socket);
      writeFile(socket, "");
    },
  };
}
