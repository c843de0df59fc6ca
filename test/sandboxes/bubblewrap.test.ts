import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { execScript } from "../../src/os/shell.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { sandboxOn } from "./sandbox-on.ts";

describe.runIf(process.platform === "linux")("bubblewrap", () => {
  test("shows what the policy names and nothing else of HOME", async () => {
    const machine = useMachine();
    const { sh, projects, worktree, home } = await sandboxOn(machine, { readable: ["~/it's shared"] });
    const key = writeFile(join(machine.home, ".ssh/key"), "private");
    const other = writeFile(join(projects, "other/file"), "private");
    const clone = dirname(writeFile(join(projects, "shop/file"), "clone "));
    const pinned = writeFile(join(worktree, "deep/pinned"), "pinned ");
    const overlay = {
      source: writeFile(join(machine.root, "over"), "over "),
      target: writeFile(`${worktree}/.git`, ""),
    };
    writeFile(join(machine.home, "it's shared/file"), "shared");
    const { stdout } = await sh(
      `touch ${clone}/new ../new made ~/kept; echo >${pinned}; mv deep moved
       cat ${key} ${other} /etc/shadow ${clone}/file ${pinned} .git ~/it*/file; test -e ../new && echo wrote`,
      { readable: [clone], protected: [pinned], overlays: [overlay] },
    );
    expect(stdout).toBe("clone pinned over shared");
    expect([`${worktree}/made`, `${home}/kept`, `${clone}/new`].map(existsSync)).toEqual([true, true, false]);
  });

  test("keeps crew's directories hidden inside a readable one", async () => {
    const machine = useMachine();
    const { sh } = await sandboxOn(machine, { readable: ["~/.local"] });
    const files = [
      writeFile(`${machine.stateDir}/record`, "private"),
      writeFile(`${machine.home}/.local/file`, "seen"),
    ];
    expect((await sh(`cat ${files.join(" ")}`)).stdout).toBe("seen");
  });

  test("runs toolchains under HOME without their logins, whatever is on PATH", async () => {
    const machine = useMachine();
    const at = (path: string) => join(machine.home, path);
    const logins = [".cargo/credentials.toml", ".local/share/keyrings/login", ".ssh/key", ".nvm/v/etc/npmrc", "notes"];
    for (const path of logins) writeFile(at(path), "private");
    writeFile(at(".cargo/bin/cargo"), "#!/bin/sh\nmkdir ~/.cargo/registry && echo cargo", 0o755);
    writeFile(at("sdk/bin/sdk"), '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"', 0o755);
    writeFile(at("sdk/lib/data"), "sdk\n");
    mkdirSync(at(".local/bin"));
    symlinkSync(
      writeFile(at(".local/share/claude/versions/2"), "#!/bin/sh\necho claude", 0o755),
      at(".local/bin/claude"),
    );
    const entries = [".cargo/bin", "sdk/bin", ".local/bin", ".nvm/v/bin", "", ".local", ".local/share", ".ssh", ".."];
    machine.env.PATH = `${entries.map(at).join(":")}:/:${machine.env.PATH}`;
    const { sh } = await sandboxOn(machine);
    const result = await sh(`cargo; sdk; claude; cat ${logins.map(at).join(" ")}`);
    expect(result.stdout, result.stderr).toBe("cargo\nsdk\nclaude\n");
  });

  test("carries over git's identity and npm's registry, but no login, signing or hooks", async () => {
    const machine = useMachine();
    writeFile(
      join(machine.home, ".gitconfig"),
      '[user]\nname = Zoë \\"Z\\" Li\nemail = z@example.com\n[commit]\ngpgsign\n[http]\nextraHeader = private\n',
    );
    writeFile(
      join(machine.home, ".npmrc"),
      "\uFEFFregistry = https://me:private@npm.example.com/\r\n//a.example/:_authToken=private\r\n//b.example/:_authToken=${NPM_TOKEN}\r\n",
    );
    const { sh } = await sandboxOn(machine);
    const git = await sh("git init -q && git commit -q --allow-empty -m x && git log --format=%an && git config -l");
    expect(git.stdout).toMatch(/^Zoë "Z" Li\n/);
    expect(git.stdout).not.toContain("private");
    const npmrc = (await sh("cat ~/.npmrc")).stdout;
    expect(npmrc).toContain("registry=https://npm.example.com/\n");
    expect(npmrc).not.toMatch(/private|_authToken/);
    expect((await sh("cat ~/.npmrc", {}, { env: { NPM_TOKEN: "t" } })).stdout).toContain("_authToken=${NPM_TOKEN}");
  });

  test("reaches neither the host's loopback nor its sockets, even in a directory on PATH", async () => {
    const machine = useMachine();
    const socket = join(machine.root, "bin/agent.sock");
    machine.env.SSH_AUTH_SOCK = socket;
    const servers = [{ path: socket }, { host: "127.0.0.1", port: 0 }].map((where) =>
      createServer((client) => client.end("reached")).listen(where),
    );
    for (const server of servers) machine.onDispose(() => server.close());
    const { sh } = await sandboxOn(machine);
    const script = `socat -u UNIX:${socket} -; socat -u TCP:127.0.0.1:${servers[1].address().port} -`;
    expect((await machine.run(["sh", "-c", script])).stdout).toBe("reachedreached");
    expect((await sh(script)).stdout).toBe("");
  });

  test("a link left in the run's home or worktree redirects no later mount", async () => {
    const machine = useMachine();
    writeFile(join(machine.home, ".cargo/bin/cargo"), "");
    const elsewhere = dirname(writeFile(join(machine.root, "elsewhere/file"), "private"));
    const { sh, home, worktree } = await sandboxOn(machine);
    symlinkSync(elsewhere, join(home, ".cargo"));
    expect((await sh("mv ~/.cargo ~/moved; ls ~/.cargo")).stdout).toBe("bin\n");
    expect(readdirSync(elsewhere)).toEqual(["file"]);
    symlinkSync(elsewhere, join(worktree, "pin"));
    expect(await sh("cat pin/file", { protected: [`${worktree}/pin`] })).toMatchObject({ stdout: "", exitCode: 126 });
  });

  test("ends what the command left running", async () => {
    const { sh } = await sandboxOn(useMachine());
    // The child holds stdout open, so a result means that it is gone.
    expect(await sh("setsid sleep 1000 &")).toMatchObject({ exitCode: 0, timedOut: false });
  });

  test("in tmux, passes on resizes and Ctrl-C, and refuses typing into the terminal", async () => {
    const machine = useMachine();
    const { wrap, worktree } = await sandboxOn(machine);
    const { command } = wrap(`trap 'stty size >>seen' WINCH; trap 'echo interrupted >>seen' INT
      perl -e 'my $c = "x"; ioctl(STDIN, 0x5412, $c) or print $! + 0, "\\n"' >seen; while :; do sleep 0.1; done`);
    const script = writeFile(join(machine.root, "launch"), execScript(command));
    await machine.tmux("new-session", "-d", "env", "-i", "TERM=xterm", "sh", script);
    const seen = () => readFileSync(join(worktree, "seen"), "utf8");
    await expect.poll(seen).toBe("1\n");
    await machine.tmux("resize-window", "-x", "133", "-y", "40");
    await expect.poll(seen).toContain(" 133\n");
    await machine.tmux("send-keys", "C-c");
    await expect.poll(seen).toContain("interrupted");
  });

  test("check names a missing tool and restricted namespaces, and accepts an older bubblewrap", async () => {
    const machine = useMachine();
    const check = async () => (await sandboxOn(machine)).sandbox.check();
    machine.program("bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    expect(await check()).toMatchObject({ result: "fail", remedy: expect.stringContaining("apparmor_parser") });
    const old = machine.program(
      "bwrap",
      `#!/bin/sh\ncase "$*" in --help | *--disable-userns*) exit 1; esac; exec ${which.sync("bwrap")} "$@"`,
    );
    expect((await check()).result).toBe("pass");
    rmSync(old);
    machine.env.PATH = dirname(old);
    expect(await check()).toMatchObject({ result: "fail", detail: "bubblewrap and socat are not installed" });
  });
});
