import { randomUUID } from "node:crypto";
import { appendFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { shellForEsbuild } from "../../scripts/shell-loader.ts";
import { RUNNER_PROVIDERS } from "../../src/adapters/hosts/registry.ts";
import { shellCommand } from "../../src/os/shell.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";
import { inTerminal, isRunning, open, PROVIDERS } from "./runners.ts";

const CAPABILITIES = { ssh: [], sprite: ["applyNetworkPolicy", "checkpoint", "install", "keepAwake", "toolchains"] };

describe.each(RUNNER_PROVIDERS)("a runner over %s", (provider) => {
  async function setUp() {
    const machine = useMachine();
    const remote = await PROVIDERS[provider](machine);
    return { machine, remote, runner: await open(machine, remote.config) };
  }

  test("states what it can do, and nothing else", async () => {
    const { runner } = await setUp();
    expect(Object.keys(runner.capabilities).sort()).toEqual(CAPABILITIES[provider]);
  });

  test("is provisioned, connected and closed, each safely twice, and links again when it is next used", async () => {
    const { runner } = await setUp();
    for (const _ of [1, 2]) for (const step of runner.provision ?? []) await step.perform();
    expect(runner.isLinked()).toBe(false);
    const host = await runner.connect();
    expect(await runner.connect()).toBe(host);
    expect(runner.isLinked()).toBe(true);
    for (const _ of [1, 2]) runner.close();
    expect(runner.isLinked()).toBe(false);
    expect([(await host.exec({ argv: ["echo", "again"] })).stdout, runner.isLinked()]).toEqual(["again\n", true]);
  });

  test("passes its own checks, and says what to try when it does not answer", async () => {
    const { machine, remote, runner } = await setUp();
    expect(await runner.check()).toMatchObject([{ name: `runner ${remote.config.name}`, result: "pass" }]);
    remote.cut();
    const fresh = await open(machine, remote.config);
    await expect(fresh.check()).rejects.toMatchObject({
      kind: "unavailable",
      remedy: expect.stringContaining("Check"),
    });
  });

  test("a cut link is unavailable, ends what was under way but not tmux, and is made again", async () => {
    const { machine, remote, runner } = await setUp();
    const host = await runner.connect();
    const underWay = host.exec(shellCommand("echo $$ >pid; exec sleep 100"));
    const pid = async () => (await host.read(`${host.home}/pid`))?.content.toString() ?? "";
    await expect.poll(pid).toMatch(/\d\n/);
    const sleeper = await pid();
    await host.exec({ argv: ["tmux", "new-session", "-d", "-s", "agent", "cat"] });
    remote.cut();
    await expect(underWay).rejects.toMatchObject({ kind: "unavailable" });
    await expect(pid()).rejects.toMatchObject({ kind: "unavailable" });
    await expect.poll(() => isRunning(machine, sleeper)).toBe(false);
    remote.restore();
    await expect.poll(pid).toBe(sleeper);
    expect((await remote.tmux("has-session", "-t", "agent")).exitCode).toBe(0);
  });

  test("finds what an interactive shell finds, and git fetches, however noisy the rc files", async () => {
    const { machine, remote, runner } = await setUp();
    writeFile(`${remote.home}/.nvm/bin/only-here`, "#!/bin/sh\necho found", 0o755);
    appendFileSync(`${remote.home}/.profile`, "echo Welcome; export LINEAR_API_KEY=dummy; . ~/.bashrc\n");
    writeFile(`${remote.home}/.bashrc`, "printf '1 x 0\\nhi'; case $- in *i*) PATH=~/.nvm/bin:$PATH;; esac\n");
    const host = await runner.connect();
    expect((await host.exec({ argv: ["only-here"] })).stdout).toBe("found\n");
    expect(host.env).not.toHaveProperty("LINEAR_API_KEY");

    const repository = await createRepository(machine, "acme/it's here");
    const tip = await repository.push({ "new.txt": "new" });
    const { url, env } = await runner.gitSource(repository.upstream);
    const fetch = () =>
      machine.run(["git", "fetch", "--upload-pack=env A='b c' git-upload-pack", url, "main"], {
        cwd: repository.clone,
        env,
      });
    expect(await fetch()).toMatchObject({ exitCode: 0 });
    expect(await machine.git(repository.clone, "rev-parse", "FETCH_HEAD")).toBe(tip);
    remote.cut();
    expect((await fetch()).exitCode).toBe(128);
  });

  test("an rc file that starts another shell makes no difference", async () => {
    const { remote, runner } = await setUp();
    appendFileSync(`${remote.home}/.profile`, "case $- in *i*) exec /bin/sh;; esac\n");
    expect((await runner.connect()).env.PATH).toContain(`${remote.home}/.local/bin`);
  });

  test("a secret is in no process's arguments, no URL and no file on the disk", async () => {
    const { machine, remote, runner } = await setUp();
    const host = await runner.connect();
    const secret = randomUUID();
    const env = { TOKEN: secret };
    await host.write([{ path: `${host.secretDir}/token`, content: secret }]);
    const command = host.interactive({ ...shellCommand('echo "has $TOKEN"; read line'), env, cleanEnv: true });
    await expect.poll(await inTerminal(machine, command)).toContain(`has ${secret}`);
    const processes = await host.exec({ argv: ["ps", "-A", "-ww", "-o", "args"], env }, { input: secret });
    const seen = [processes.stdout, ...remote.urls, ...command.argv].join("\n");
    expect(seen).toContain("ps -A");
    for (const form of [secret, btoa(secret)]) {
      expect(seen).not.toContain(form);
      expect((await machine.run(["grep", "-rlF", "-D", "skip", form, remote.env.TMUX_TMPDIR])).stdout).toBe("");
    }
    expect(host.secretDir).toBe(`${remote.env.XDG_RUNTIME_DIR}/groundcrew`);
    expect(statSync(host.secretDir).mode & 0o777).toBe(0o700);
    expect(readdirSync(host.secretDir)).toEqual(["token"]);
  });

  test("refuses to put a secret in a directory that is not its own", async () => {
    const host = await (await setUp()).runner.connect();
    symlinkSync(host.home, host.secretDir);
    await expect(host.write([{ path: `${host.secretDir}/token`, content: "dummy" }])).rejects.toThrow("not yours");
  });

  test("a busy link keeps a process alive and an idle one does not, with no native addons", async () => {
    const { machine, remote } = await setUp();
    const contents = `
      import { localHost } from "./src/adapters/hosts/local.ts";
      import { openRunner } from "./src/adapters/hosts/registry.ts";
      openRunner(${JSON.stringify(remote.config)}, localHost()).then(async (runner) => {
        const host = await runner.connect();
        console.log((await host.exec({ argv: ["sh", "-c", "sleep 0.5; echo done"] })).stdout);
      });`;
    const outfile = `${machine.root}/one-shot.mjs`;
    symlinkSync(`${PROJECT_ROOT}/node_modules`, `${machine.root}/node_modules`);
    const stdin = { contents, resolveDir: PROJECT_ROOT };
    await build({
      stdin,
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
      plugins: [shellForEsbuild],
    });
    expect(await machine.run([process.execPath, "--no-addons", outfile])).toMatchObject({ exitCode: 0, all: "done\n" });
  });
});

test.each(["-oProxyCommand=true", "", "two words"])("refuses the runner name %j", async (name) => {
  await expect(open(useMachine(), { name, provider: "ssh" })).rejects.toMatchObject({ kind: "input" });
});
