import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { type Machine, writeFile } from "./machine.ts";

/** What makes a directory of this machine pass for another machine: its own HOME, tmux server and memory directory. */
export function createRunnerHome(machine: Machine, root: string, shell = "/bin/bash") {
  const home = join(root, "home");
  const bin = join(home, ".local/bin");
  const memory = mkdtempSync(existsSync("/dev/shm") ? "/dev/shm/crew-test-" : "/tmp/crew-test-");
  mkdirSync(bin, { recursive: true });
  writeFile(join(home, ".profile"), `export PATH="${bin}:${dirname(process.execPath)}:$PATH"\n`);
  writeFile(join(home, ".gitconfig"), "[user]\nname = Runner\nemail = runner@example.com\n");
  const env = { HOME: home, SHELL: shell, TMUX_TMPDIR: root, XDG_RUNTIME_DIR: memory, LANG: "C.UTF-8" };
  const tmux = (...args: string[]) => machine.run(["tmux", ...args], { env });
  machine.onDispose(async () => {
    await tmux("kill-server");
    // A launch's recorder writes its last part as its terminal goes. Moved away, the folder takes no new file.
    renameSync(memory, `${memory}-gone`);
    rmSync(`${memory}-gone`, { recursive: true, force: true });
  });
  /** Puts a program first on the PATH of the runner's login shell. */
  const program = (name: string, script: string) => writeFile(join(bin, name), script, 0o755);
  return { home, env, tmux, program };
}

export async function createKey(machine: Machine, path: string, type = "ed25519") {
  mkdirSync(dirname(path), { recursive: true });
  for (const old of [path, `${path}.pub`]) rmSync(old, { force: true });
  await machine.run(["ssh-keygen", "-q", "-t", type, "-N", "", "-C", "", "-f", path]);
  return readFileSync(`${path}.pub`, "utf8").trim();
}

/**
 * What to put before sshd's command. sshd gives each terminal to the group tty, and hangs up if it cannot. Only root
 * can, unless /dev/pts is mounted with that group, which in many containers it is not. There, sshd runs in a user
 * namespace in which the user's own group is tty. All connections share it, so that they see each other's processes.
 */
async function asTtyGroup(machine: Machine): Promise<string[]> {
  if (process.platform !== "linux" || userInfo().uid === 0) return [];
  const tty = /^tty:[^:]*:(\d+):/m.exec(readFileSync("/etc/group", "utf8"))?.[1];
  const mount = readFileSync("/proc/self/mounts", "utf8")
    .match(/^\S+ \/dev\/pts .*/gm)
    ?.at(-1);
  if (tty === undefined || mount?.split(/[ ,]/).includes(`gid=${tty}`)) return [];
  const holder = spawn(
    "unshare",
    [`--map-user=${userInfo().uid}`, `--map-group=${tty}`, "sh", "-c", "echo; exec cat"],
    {
      stdio: ["pipe", "pipe", "inherit"],
    },
  );
  machine.onDispose(() => holder.stdin.end());
  await once(holder.stdout, "readable");
  if (holder.stdout.read() === null) throw new Error("sshd needs a user namespace here. Allow unprivileged ones.");
  return ["nsenter", `--target=${holder.pid}`, "--user", "--preserve-credentials"];
}

/** Hands each connection to an sshd of its own, as inetd does, so that no port has to be guessed free. */
async function startRelay(machine: Machine, serverConfig: string, latencyMs: number) {
  const serve = ["/usr/sbin/sshd", "-i", "-f", serverConfig, "-E", `${serverConfig}.log`];
  const [program, ...args] = [...(await asTtyGroup(machine)), ...serve];
  const state = { latencyMs, isCut: false, connections: 0, sent: 0, answered: 0 };
  const sockets = new Set<Socket>();
  const delayed = (act: () => unknown) => (state.latencyMs > 0 ? setTimeout(act, state.latencyMs / 2) : act());
  const server = createServer({ noDelay: true }, (socket) => {
    state.connections += 1;
    socket.on("error", () => {});
    if (state.isCut) return void socket.destroy();
    const sshd = spawn(program, args, { env: {}, stdio: ["pipe", "pipe", "ignore"] });
    sockets.add(socket);
    sshd.stdin.on("error", () => {});
    socket.on("data", (chunk) => {
      const trip = state.answered + 1;
      delayed(() => {
        state.sent = Math.max(state.sent, trip);
        sshd.stdin.write(chunk);
      });
    });
    sshd.stdout.on("data", (chunk) => {
      const trip = state.sent;
      delayed(() => {
        state.answered = Math.max(state.answered, trip);
        socket.write(chunk);
      });
    });
    sshd.stdout.on("close", () => delayed(() => socket.end()));
    socket.on("close", () => {
      sockets.delete(socket);
      delayed(() => sshd.stdin.end());
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  function cut() {
    state.isCut = true;
    for (const socket of sockets) socket.destroy();
  }
  machine.onDispose(() => {
    cut();
    server.close();
  });
  return {
    port: (server.address() as AddressInfo).port,
    /** Drops every connection, and new ones too until `restore`. */
    cut,
    restore: () => void Object.assign(state, { isCut: false }),
    /** Of a round trip. */
    setLatency: (milliseconds: number) => void Object.assign(state, { latencyMs: milliseconds }),
    connections: () => state.connections,
    /** The longest chain so far in which each message followed an answer. Meaningful only with some latency. */
    roundTrips: () => state.answered,
  };
}

export interface SshdOptions {
  alias?: string;
  /** The login shell. */
  shell?: string;
  latencyMs?: number;
}

/** A real sshd on loopback. All of one machine's runners share one ssh config file. */
export async function startSshd(machine: Machine, { alias = "runner", shell, latencyMs = 0 }: SshdOptions = {}) {
  const root = join(machine.root, `ssh-${alias}`);
  const runner = createRunnerHome(machine, root, shell);
  const identityFile = join(root, "id");
  const [hostKey, ecdsaHostKey] = await Promise.all([
    createKey(machine, join(root, "host-ed25519")),
    createKey(machine, join(root, "host-ecdsa"), "ecdsa"),
    createKey(machine, identityFile),
  ]);
  // As root, sshd insists on its privilege separation directory.
  if (process.platform === "linux" && userInfo().uid === 0) mkdirSync("/run/sshd", { recursive: true });
  const variables = Object.entries({ ...runner.env, ZDOTDIR: runner.home }).map(([name, value]) => `${name}=${value}`);
  const serverConfig = writeFile(
    join(root, "sshd_config"),
    `HostKey ${root}/host-ed25519
HostKey ${root}/host-ecdsa
AuthorizedKeysFile ${identityFile}.pub
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
PrintMotd no
PrintLastLog no
SetEnv ${variables.join(" ")}
ForceCommand cd && exec "$SHELL" -c "$SSH_ORIGINAL_COMMAND"
`,
  );
  const relay = await startRelay(machine, serverConfig, latencyMs);
  const knownAs = `[127.0.0.1]:${relay.port}`;
  const knownHosts = writeFile(join(root, "known_hosts"), `${knownAs} ${hostKey}\n`);
  const configFile = join(machine.root, "ssh/config");
  writeFile(configFile, `Include ${machine.root}/ssh/*.conf\n`);

  /** Replaces the alias's entry in the ssh config by the usual one with these changes. */
  function configure(changes: Record<string, string> = {}) {
    const settings = {
      HostName: "127.0.0.1",
      Port: relay.port,
      User: userInfo().username,
      IdentityFile: identityFile,
      IdentitiesOnly: "yes",
      UserKnownHostsFile: knownHosts,
      GlobalKnownHostsFile: "/dev/null",
      ...changes,
    };
    const lines = Object.entries(settings).map(([name, value]) => `  ${name} ${value}\n`);
    writeFile(join(machine.root, `ssh/${alias}.conf`), `Host ${alias}\n${lines.join("")}`);
  }
  configure();

  return {
    ...runner,
    ...relay,
    alias,
    configFile,
    /** For `openRunner`. */
    config: { name: alias, provider: "ssh" as const, sshConfigFile: configFile },
    configure,
    root,
    serverConfig,
    identityFile,
    knownHosts,
    knownAs,
    hostKey,
    ecdsaHostKey,
    changeHostKey: () => createKey(machine, join(root, "host-ed25519")),
  };
}

export type Sshd = Awaited<ReturnType<typeof startSshd>>;
