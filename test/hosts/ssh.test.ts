import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { expect, test } from "vitest";
import which from "which";
import { explain } from "../../src/domain/errors.ts";
import { shellCommand } from "../../src/os/shell.ts";
import { textOnPort } from "../support/loopback.ts";
import { type Machine, writeFile } from "../support/machine.ts";
import { createKey, type SshdOptions, startSshd } from "../support/sshd.ts";
import { useMachine } from "../support/use-machine.ts";
import { inTerminal, open } from "./runners.ts";

async function setUp(options?: SshdOptions) {
  const machine = useMachine();
  const sshd = await startSshd(machine, options);
  const connect = async () => (await open(machine, sshd.config)).connect();
  /** The runner's home, or why it could not be reached. */
  const outcome = () => connect().then(({ home }) => home, explain);
  return { machine, sshd, connect, outcome };
}

function inBackground(machine: Machine, argv: readonly string[]) {
  const child = machine.run([...argv]);
  machine.onDispose(() => child.kill());
}

test("refuses a changed, unknown or revoked host key, whatever the ssh config allows", async () => {
  const { machine, sshd, connect, outcome } = await setUp();
  sshd.configure({ StrictHostKeyChecking: "no" });
  const host = await connect();
  const newKey = await sshd.changeHostKey();
  expect(await outcome()).toMatch(/has changed.*ssh-keygen -R/);
  expect((await machine.run([...host.interactive({ argv: ["true"] }).argv])).exitCode).toBe(255);
  writeFile(sshd.knownHosts, "");
  expect(await outcome()).toMatch(/is unknown.*ssh -F \S+ runner/);
  writeFile(sshd.knownHosts, `${sshd.knownAs} ${newKey}\n@revoked * ${newKey}\n`);
  expect(await outcome()).toContain("is revoked");
});

test("finds a host key that is hashed, of another type, global, under an alias or saved with CRLF", async () => {
  const { machine, sshd, outcome } = await setUp();
  writeFile(sshd.knownHosts, `${sshd.knownAs} ${sshd.ecdsaHostKey}\n`);
  await machine.run(["ssh-keygen", "-H", "-f", sshd.knownHosts]);
  expect(await outcome()).toBe(sshd.home);
  const global = writeFile(`${machine.root}/all hosts`, `# Ours\r\n\r\nbuilder ${sshd.hostKey}\r\n`);
  sshd.configure({ HostKeyAlias: "builder", GlobalKnownHostsFile: `/dev/null "${global}"` });
  expect(await outcome()).toBe(sshd.home);
});

test("goes through jump hosts, checking their keys, or a ProxyCommand", async () => {
  const { machine, sshd, outcome } = await setUp();
  const first = await startSshd(machine, { alias: "first" });
  const second = await startSshd(machine, { alias: "second" });
  sshd.configure({ ProxyJump: `first,second:${second.port}` });
  expect(await outcome()).toBe(sshd.home);
  expect([first.connections(), second.connections()]).toEqual([1, 1]);
  sshd.configure({ ProxyCommand: `ssh -F ${sshd.configFile} -W %h:%p first` });
  expect(await outcome()).toBe(sshd.home);
  expect(first.connections()).toBe(2);
  sshd.configure({ ProxyJump: "first" });
  await first.changeHostKey();
  expect(await outcome()).toContain("Host key verification failed");
});

test("logs in through the agent, within IdentitiesOnly, and never forwards it", async () => {
  const { machine, sshd, connect, outcome } = await setUp();
  const socket = `${machine.root}/agent`;
  inBackground(machine, ["ssh-agent", "-D", "-a", socket]);
  await expect.poll(() => existsSync(socket)).toBe(true);
  await machine.run(["ssh-add", sshd.identityFile], { env: { SSH_AUTH_SOCK: socket } });
  await machine.run(["ssh-keygen", "-p", "-N", "dummy passphrase", "-f", sshd.identityFile]);
  expect(await outcome()).toMatch(/Permission denied.*ssh-add/);
  sshd.configure({ IdentityAgent: `${socket}-gone` });
  expect(await outcome()).toContain("Permission denied");
  sshd.configure({ IdentityAgent: socket });
  const before = sshd.connections();
  expect(await outcome()).toBe(sshd.home);
  expect(sshd.connections()).toBe(before + 1);

  machine.env.SSH_AUTH_SOCK = socket;
  const other = `${machine.root}/other`;
  await createKey(machine, other);
  sshd.configure({ IdentityFile: other });
  expect(await outcome()).toContain("Permission denied");
  sshd.configure({ IdentityFile: other, IdentitiesOnly: "no", ForwardAgent: "yes" });
  const host = await connect();
  const show = shellCommand('echo "[$SSH_AUTH_SOCK]"');
  expect((await host.exec(show)).stdout).toBe("[]\n");
  expect((await machine.run([...host.interactive(show).argv])).stdout).toBe("[]");
});

test("finds an identity file under ~", async () => {
  const { machine, sshd, outcome } = await setUp();
  renameSync(sshd.identityFile, `${machine.home}/127.0.0.1.key`);
  sshd.configure({ IdentityFile: "~/%h.key" });
  expect([await outcome(), sshd.connections()]).toEqual([sshd.home, 1]);
});

test.for([
  ["fish", ".config/fish/config.fish", "echo hello; status is-login; and set -x PATH /from/rc $PATH"],
  ["zsh", ".zshrc", "echo hello; PATH=/from/rc:$PATH"],
])("works with %s as the login shell", async ([name, file, content]) => {
  const { machine, sshd, connect } = await setUp({ shell: which.sync(name) });
  writeFile(`${sshd.home}/${file}`, content);
  // Or fish would start making completions from every manual page.
  writeFile(`${sshd.home}/.local/share/fish/generated_completions/none`, "");
  const host = await connect();
  expect(host.env.PATH).toContain("/from/rc:");
  const { argv } = host.interactive({ argv: ["printf", "%s", "a\\\\'b"] });
  expect((await machine.run([...argv])).stdout).toContain("a\\\\'b");
});

test("uses one connection, and does not try a dead runner again at once", async () => {
  const { machine, sshd, connect } = await setUp();
  const host = await connect();
  const files = await Promise.all(Array.from({ length: 100 }, () => host.read(`${host.home}/.profile`)));
  expect(files.every((file) => file?.content.includes("PATH"))).toBe(true);
  expect(sshd.connections()).toBe(1);
  sshd.cut();
  const runner = await open(machine, sshd.config);
  for (const _ of [1, 2, 3]) await expect(runner.connect()).rejects.toMatchObject({ kind: "unavailable" });
  expect(sshd.connections()).toBe(2);
});

test("lists and attaches to tmux sessions", async () => {
  const { machine, sshd } = await setUp();
  const runner = await open(machine, sshd.config);
  expect(await runner.sessions()).toEqual([]);
  await sshd.tmux("new-session", "-d", "-s", "agent", "-c", sshd.home, "echo working; exec cat");
  await expect.poll(runner.sessions).toEqual([{ id: "agent", command: "cat", directory: sshd.home, active: false }]);
  await expect.poll(await inTerminal(machine, await runner.attach("agent"))).toContain("working");
});

test("forwards a port", async () => {
  const { machine, sshd } = await setUp();
  const servers = [1, 2].map(() =>
    createServer((socket) => socket.once("data", () => socket.end("HTTP/1.0 200 OK\r\n\r\nserved"))),
  );
  await Promise.all(servers.map((server) => new Promise<void>((done) => server.listen(0, "127.0.0.1", done))));
  const [remote, local] = servers.map((server) => (server.address() as AddressInfo).port);
  servers[1].close();
  machine.onDispose(() => servers[0].close());
  inBackground(machine, (await open(machine, sshd.config)).forwardPorts([{ local, remote }]).argv);
  await expect.poll(() => textOnPort(local)).toBe("served");
});

test("user and host certificates work", async () => {
  const { machine, sshd, outcome } = await setUp();
  const authority = await createKey(machine, `${sshd.root}/authority`);
  const sign = (...args: string[]) =>
    machine.run(["ssh-keygen", "-s", `${sshd.root}/authority`, "-I", "test", ...args]);
  const key = `${machine.root}/certified`;
  await createKey(machine, key);
  await sign("-n", machine.host().user, `${key}.pub`);
  await sign("-h", "-n", "127.0.0.1", `${sshd.root}/host-ed25519.pub`);
  appendFileSync(sshd.serverConfig, `TrustedUserCAKeys ${sshd.root}/authority.pub\n`);
  sshd.configure({ IdentityFile: key });
  expect(await outcome()).toBe(sshd.home);
  writeFile(sshd.knownHosts, `@cert-authority * ${authority}\n`);
  expect(await outcome()).toContain("Host key verification failed");
  appendFileSync(sshd.serverConfig, `HostCertificate ${sshd.root}/host-ed25519-cert.pub\n`);
  expect(await outcome()).toBe(sshd.home);
});

test("calls of one tick cost one round trip", async () => {
  const { sshd, connect } = await setUp();
  const host = await connect();
  sshd.setLatency(300);
  const before = sshd.roundTrips();
  await Promise.all([
    host.write([{ path: `${host.home}/note`, content: "note" }]),
    host.exec({ argv: ["true"] }),
    ...Array.from({ length: 100 }, () => host.read(`${host.home}/note`)),
  ]);
  expect(sshd.roundTrips() - before).toBe(1);
});

test.skipIf(process.platform !== "linux")("without a runtime directory, secrets go to /dev/shm", async () => {
  const { machine, sshd, connect } = await setUp();
  writeFile(sshd.serverConfig, readFileSync(sshd.serverConfig, "utf8").replace(/ XDG_RUNTIME_DIR=\S+/, ""));
  const { secretDir } = await connect();
  machine.onDispose(() => readdirSync(secretDir).length === 0 && rmdirSync(secretDir));
  expect(secretDir).toMatch(/^\/dev\/shm\/groundcrew\.\w{10}$/);
  expect((await connect()).secretDir).toBe(secretDir);
});
