import { cpSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { shellLine } from "../../../src/os/shell.ts";
import type { Machine } from "../machine.ts";
import { createRunnerHome } from "../sshd.ts";

const CLI = fileURLToPath(new URL("sprite-cli.mjs", import.meta.url));

function createSprite(machine: Machine, name: string) {
  const root = join(machine.root, `sprite-${name}`);
  const runner = createRunnerHome(machine, root);
  const terminals = ["tmux", "-f", "/dev/null", "-S", join(root, "terminals")];
  /** What holds it awake, with when each expires. */
  const tasks = new Map<string, string>();
  const taskServer = createServer(async (request, response) => {
    const task = request.url?.replace("/v1/tasks/", "") ?? "";
    if (request.method === "PUT") tasks.set(task, JSON.parse(await text(request)).expire);
    if (request.method === "DELETE") tasks.delete(task);
    response.end();
  }).listen(join(root, "api.sock"));
  // Nothing may be made at /.sprite on this machine, so the Sprite's curl finds the socket elsewhere.
  runner.program(
    "curl",
    `#!/bin/sh
for word; do shift; [ "$word" = /.sprite/api.sock ] && word=${root}/api.sock; set -- "$@" "$word"; done
exec /usr/bin/curl "$@"
`,
  );
  // Its user has ambient capabilities, which only setpriv takes away.
  runner.program("setpriv", '#!/bin/sh\n[ "$1" = --ambient-caps=-all ] && shift && NO_CAPS=1 exec "$@"\n');
  runner.program(
    "bwrap",
    `#!/bin/sh
[ "$1" = --help ] || [ -n "$NO_CAPS" ] || { echo 'bwrap: Unexpected capabilities but not setuid' >&2; exit 1; }
exec "$(PATH=${process.env.PATH} command -v bwrap)" "$@"
`,
  );
  machine.onDispose(async () => {
    taskServer.close();
    await machine.run([...terminals, "kill-server"]);
  });
  return {
    ...runner,
    root,
    terminals,
    tasks,
    /** For `openRunner`. */
    config: { name, provider: "sprite" as const },
    quirks: { dropsOutput: false },
    policy: { rules: [] as object[] },
    /** Directories, each a copy of the disk. */
    checkpoints: [] as string[],
    sessions: [] as { id: number; command: string; tty: boolean; connected: boolean }[],
  };
}

/** Puts a stand-in `sprite` on the machine's PATH, with an API behind it. Call it before `machine.host()`. */
export async function startSprites(machine: Machine) {
  const sprites = new Map<string, ReturnType<typeof createSprite>>();
  /** As a proxy or the platform would log them. */
  const urls: string[] = [];
  let isCut = false;

  function add(name = "crew-claude-1") {
    const sprite = createSprite(machine, name);
    sprites.set(name, sprite);
    return sprite;
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? "", "http://sprites");
    urls.push(`${url.pathname} ${[...url.searchParams.values()].join(" ")}`);
    const body = JSON.parse((await text(request)) || "{}");
    const reply = (value: unknown, status = 200) => response.writeHead(status).end(JSON.stringify(value));
    const [name, ...path] = url.pathname.split("/").slice(3);
    if (name === undefined) return sprites.has(body.name) ? reply("exists", 409) : reply(add(body.name).config);
    const sprite = sprites.get(name);
    if (!sprite) return reply({ error: "sprite not found" }, 404);
    const inside = { env: { ...sprite.env, PATH: "/usr/local/bin:/usr/bin:/bin" }, terminals: sprite.terminals };
    switch (`${request.method} /${path.join("/")}`) {
      case "GET /":
        return reply(inside);
      case "POST /exec": {
        const command = url.searchParams.getAll("cmd").join(" ");
        const tty = url.searchParams.get("tty") === "true";
        const session = { id: 400 + sprite.sessions.length, command, tty, connected: true };
        sprite.sessions.push(session);
        response.on("close", () => Object.assign(session, { connected: false }));
        return response.write(JSON.stringify({ id: `${session.id}`, ...inside, ...sprite.quirks }));
      }
      case "GET /exec": {
        const open = (await machine.run([...sprite.terminals, "list-sessions", "-F", "#S"])).stdout.split("\n");
        const sessions = sprite.sessions
          .filter(({ id, tty, connected }) => (tty ? open.includes(`${id}`) : connected))
          .map(({ connected, ...session }) => ({ ...session, workdir: sprite.home, is_active: connected }));
        return reply({ sessions });
      }
      case "POST /policy/network":
        sprite.policy = body;
        return reply(body);
      case "POST /checkpoint": {
        const id = `v${sprite.checkpoints.length}`;
        cpSync(sprite.home, join(sprite.root, id), { recursive: true });
        sprite.checkpoints.push(join(sprite.root, id));
        return reply({ id });
      }
      default:
        return reply({ error: "not found" }, 404);
    }
  }

  const server = createServer((request, response) => (isCut ? request.socket.destroy() : serve(request, response)));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  function cut() {
    isCut = true;
    server.closeAllConnections();
  }
  machine.onDispose(() => {
    cut();
    server.close();
  });
  machine.env.SPRITES_API_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  machine.program("sprite", `#!/bin/sh\nexec ${shellLine([process.execPath, CLI])} "$@"\n`);
  return {
    sprites,
    urls,
    add,
    /** Drops every link, and new ones too until `restore`. */
    cut,
    restore() {
      isCut = false;
    },
  };
}
