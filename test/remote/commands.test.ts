import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inTerminal } from "../hosts/runners.ts";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { useRemoteRig } from "./rig.ts";
import { PROVIDERS } from "./runners.ts";

/** Notes its arguments, and is signed in once its login has run. */
const loginProgram = (name: string) => `#!/bin/sh
echo "${name} $*" >>"$HOME/calls"
case "$*" in
  *status*) [ -e "$HOME/${name}.in" ] || [ -s "$HOME/.${name}/auth.json" ] ;;
  "mcp get"*) grep " $3 " "$HOME/servers" ;;
  "mcp add"*) echo "$*" >>"$HOME/servers" ;;
  *login*) touch "$HOME/${name}.in" ;;
esac
`;

describe.each(PROVIDERS)("on %s", (provider) => {
  test("setup runs only the logins that were chosen, and is safe to run again", async () => {
    const rig = await useRemoteRig(provider);
    const { machine, runner } = rig;
    for (const name of ["claude", "codex", "gh"]) runner.program(name, loginProgram(name));
    const calls = (pattern: RegExp) =>
      readFileSync(callsFile, "utf8")
        .split("\n")
        .filter((line) => pattern.test(line));
    const callsFile = writeFile(join(runner.home, "calls"), "");

    const plain = await rig.crew("remote", "setup", "one");
    expect([plain.exitCode, calls(/./), existsSync(join(runner.home, "groundcrew/worktrees"))], plain.all).toEqual([
      0,
      [],
      true,
    ]);

    const login = JSON.stringify({ tokens: { refresh_token: randomUUID() } });
    writeFile(join(machine.home, ".codex/auth.json"), login);
    const flags = [
      "--claude",
      "--github",
      "--copy-local-codex-auth",
      "--git-name",
      "Jo O'Neil",
      "--git-email",
      "jo@example.com",
    ];
    const setup = [
      "remote",
      "setup",
      "one",
      ...flags,
      "--mcp",
      "linear",
      "--mcp",
      "wiki=https://wiki.example.com/mcp?a=b",
    ];
    expect([(await rig.crew(...setup, "--dry-run")).stdout, calls(/./)]).toEqual([
      expect.stringContaining("sign in to GitHub"),
      [],
    ]);
    const screen = await inTerminal(machine, {
      argv: ["sh", "-c", '"$@"; echo "ended $?"; sleep 600', "sh", process.execPath, CREW_BIN, ...setup],
    });
    await expect.poll(screen, { timeout: 60_000 }).toContain("ended 0");

    const again = await rig.crew(...setup, "--skip-mcp-auth");
    expect([again.exitCode, again.stdout]).toEqual([0, expect.stringContaining("can log the other out")]);
    expect(calls(/login(?! status)|mcp add/)).toEqual([
      "gh auth login --hostname github.com --git-protocol https --web",
      "claude auth login",
      "claude mcp add --transport http --scope user linear https://mcp.linear.app/mcp",
      "claude mcp login linear --no-browser",
      "claude mcp add --transport http --scope user wiki https://wiki.example.com/mcp?a=b",
      "claude mcp login wiki --no-browser",
    ]);
    const copy = join(runner.home, ".codex/auth.json");
    expect([readFileSync(copy, "utf8"), statSync(copy).mode & 0o777]).toEqual([login, 0o600]);
    expect([again.all, ...(runner.urls ?? [])].join()).not.toContain(JSON.parse(login).tokens.refresh_token);
    expect(readFileSync(join(runner.home, ".gitconfig"), "utf8")).toMatch(/Jo O'Neil.*jo@example.com/s);
  });

  test("bootstrap checks out a branch and installs with the chosen secrets, leaving none behind", async () => {
    const [npm, other] = [`npm-${randomUUID()}`, `other-${randomUUID()}`];
    const install =
      'echo "npm=${NPM_TOKEN:+set} other=${OTHER:+set} $OTHER"; sleep 600 >/dev/null 2>&1 & [ -z "$OTHER" ]';
    const rig = await useRemoteRig(provider, { files: { ".crew.yaml": JSON.stringify({ install }) } });
    const { machine, runner, repository } = rig;
    Object.assign(machine.env, { NPM_TOKEN: npm, OTHER: other });
    const bootstrap = (...args: string[]) => rig.crew("remote", "bootstrap", "one", "shop", ...args);
    const checkedOut = () => machine.git(runner.clone, "log", "-1", "--format=%D: %s");

    expect(await bootstrap("--branch", "new")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("npm=set other="),
    });
    expect(await checkedOut()).toMatch(/^HEAD -> new.*: Start$/);
    await machine.git(repository.upstream, "switch", "-qc", "theirs");
    await repository.push({ "a.txt": "a" }, "Theirs");
    expect((await bootstrap("--branch", "theirs", "--no-secrets")).stdout).toContain("npm= other=");
    expect(await checkedOut()).toMatch(/^HEAD -> theirs.*: Theirs$/);

    const failed = await bootstrap("--branch", "theirs", "--secret", "OTHER");
    expect([failed.exitCode, failed.stdout]).toEqual([1, expect.stringContaining("npm= other=set [redacted]")]);
    for (const secret of [npm, other])
      expect(await rig.tracesOf(secret, runner.root, runner.env.XDG_RUNTIME_DIR)).toEqual([]);
    const holders = await machine.run(["sh", "-c", "grep -lsaF -f - /proc/[0-9]*/environ"], {
      input: other,
      env: { OTHER: "" },
    });
    expect(holders.stdout).toBe("");
    for (const wrong of [
      ["--secret", "UNSET"],
      ["--secret", "LINEAR_API_KEY"],
      ["--branch", "a..b"],
      ["--secret", "OTHER", "--no-secrets"],
    ]) {
      expect((await bootstrap(...wrong)).exitCode, wrong.join(" ")).toBe(2);
    }
  });

  test("ps shows a stuck tool, and interrupt ends it but refuses the agent's own group", async () => {
    const rig = await useRemoteRig(provider);
    const id = rig.addRemote();
    const tool = `sleep 9${process.pid}${provider.length}`;
    rig.script(id, [`echo "I am $CREW_TICKET"; setsid -w ${tool}; echo $? >${rig.probe}/ended`]);
    await rig.crew("run");
    const processes = async () => JSON.parse((await rig.crew("remote", "ps", "--json")).stdout).processes;
    await expect.poll(async () => (await processes()).some(({ command }) => command === tool)).toBe(true);
    const all = await processes();
    const stuck = all.find(({ command }) => command === tool);
    const agent = all.find(
      ({ command }) =>
        command.startsWith("/bin/sh") && command.includes(rig.runner.home) && command.endsWith("launch-1.sh"),
    );

    expect((await rig.crew("remote", "ps", "one")).stdout).toMatch(/^PID +PGID/);
    const refusal = await rig.crew("remote", "interrupt", `${agent.group}`, "--dry-run");
    expect([refusal.exitCode, refusal.stderr]).toEqual([2, expect.stringContaining(`${id}'s agent`)]);
    for (const wrong of ["0", "1", "x"])
      expect((await rig.crew("remote", "interrupt", wrong, "--dry-run")).exitCode).toBe(2);
    await rig.crew("remote", "interrupt", `${stuck.group}`, "--dry-run");
    expect(rig.probed("ended")).toBeUndefined();
    expect((await rig.crew("remote", "interrupt", `${stuck.group}`, "--runner", "one")).exitCode).toBe(0);
    await expect.poll(() => rig.probed("ended")).toBe("130");
    expect(await rig.stateAfterPass(id)).toBe("working");
  });

  test("doctor checks each runner, and names the one that is out of reach", async () => {
    const rig = await useRemoteRig(provider);
    const lines = async () => (await rig.crew("doctor")).stdout.match(/^.*runner one.*$/gm);
    expect(await lines()).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^ok +runner one, sandbox/),
        expect.stringMatching(/^warn +runner one, repository/),
      ]),
    );
    expect((await lines()).join("\n")).not.toContain("FAIL");
    rig.runner.cut();
    expect(await lines()).toContainEqual(expect.stringMatching(/^FAIL +runner one: Could not reach/));
  });

  test("sessions lists what attach then opens", async () => {
    const rig = await useRemoteRig(provider);
    expect((await rig.crew("remote", "sessions")).stdout).toBe("one has no sessions.");
    const id = rig.addRemote();
    rig.script(id, ['echo "I am $CREW_TICKET"']);
    await rig.crew("run");
    await expect.poll(() => rig.screen(id)).toContain(`I am ${id}`);

    const { sessions } = JSON.parse((await rig.crew("remote", "sessions", "--json")).stdout);
    expect(sessions.map((each) => (provider === "ssh" ? each.id : each.command))).toContain("crew-eng-1");
    const screen = await inTerminal(rig.machine, {
      argv: [process.execPath, CREW_BIN, "remote", "attach", "crew-eng-1"],
      env: rig.machine.env,
    });
    await expect.poll(screen).toContain(`I am ${id}`);
    expect((await rig.crew("remote", "attach", "no such thing")).exitCode).toBe(2);
  });
});

test("setup creates a Sprite that is missing, and checkpoints last", async () => {
  const rig = await useRemoteRig("sprite");
  const { exitCode, all } = await rig.crew("remote", "setup", "new", "--git-name", "Jo", "--checkpoint");
  const { checkpoints, policy } = rig.runner.sprites.get("new");
  expect([exitCode, checkpoints.length, policy.rules.at(-1)], all).toEqual([0, 1, { domain: "*", action: "deny" }]);
  expect(readFileSync(join(checkpoints[0], ".gitconfig"), "utf8")).toContain("name = Jo");
});

test("setup refuses bad input before it touches the runner", async () => {
  const rig = await useRemoteRig("ssh");
  for (const flags of [["--checkpoint"], ["--mcp", "jira"], ["--mcp", "a=ftp://b"], ["--copy-local-codex-auth"]]) {
    expect((await rig.crew("remote", "setup", "one", ...flags)).exitCode, flags.join(" ")).toBe(2);
  }
  expect(rig.runner.connections()).toBe(0);
});
