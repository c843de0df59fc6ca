import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useMachine } from "../support/use-machine.ts";
import { sandboxOn } from "./sandbox-on.ts";

test("denies protected paths after granting the worktree, and all network but the run's ports", async () => {
  const machine = useMachine();
  const { wrap, worktree } = await sandboxOn(machine, { kind: "safehouse" });
  const network = { directory: machine.root, proxyPort: 4002, ports: { first: 4000, count: 2 } };
  const profile = String(wrap(":", { network, protected: [`${worktree}/"hooks`] }).files.at(-1).content);
  expect(profile).toMatch(/\(allow [^\n]*shop-eng-1"\)\)\n[\s\S]*\(deny file-write\* [^\n]*shop-eng-1\/\\"hooks"\)\)/);
  expect(profile.split("(deny network-outbound)")[1].match(/\d+/g)).toEqual(["4002", "4000", "4001"]);
});

test("the agents' own logins and the keychain can be neither read, written nor moved", async () => {
  const machine = useMachine();
  const { wrap } = await sandboxOn(machine, { kind: "safehouse" });
  const profile = String(wrap(":", { agentCommand: "codex" }).files.at(-1).content).replaceAll("/private", "");
  for (const login of [
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    "Library/Keychains",
  ]) {
    expect(profile).toContain(
      `(deny file-read-data file-read-metadata file-read* file-write* (subpath "${machine.home}/${login}"))`,
    );
  }
  expect(profile).toContain(`(deny file-write-unlink (literal "${machine.home}/.gemini"))`);
});

test("a command that starts with safehouse is not wrapped again, and still gets its paths and variables", async () => {
  const machine = useMachine();
  const safehouse = installSafehouse(machine);
  const { sh, worktree } = await sandboxOn(machine, { kind: "safehouse" });
  const agentCommand = "safehouse --enable=ssh printenv GIVEN";
  const result = await sh(agentCommand, { agentCommand, readable: ["/missing"] }, { env: { GIVEN: "yes" } });
  expect(result.stdout).toBe("yes\n");
  expect(safehouse.calls()).toMatchObject([{ enable: ["ssh"], writable: expect.arrayContaining([worktree]) }]);
});

test("the loopback is open but for what listens at launch and the usual services, and shut if that is unknown", async () => {
  const machine = useMachine();
  const safehouse = installSafehouse(machine);
  const { sh } = await sandboxOn(machine, { kind: "safehouse" });
  for (const file of ["ready", "leases/.keep"]) writeFile(`${machine.root}/${file}`, "");
  const network = { directory: machine.root, proxyPort: 4002, ports: { first: 4000, count: 2 } };
  const listing = `Active Internet connections (including servers)
tcp4       0      0  127.0.0.1.4002         *.*                    LISTEN
tcp4       0      0  127.0.0.1.4000         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp6       0      0  fe80::1%lo0.8080       *.*                    LISTEN
tcp4       0      0  127.0.0.1.50001        127.0.0.1.3000         ESTABLISHED
udp4       0      0  127.0.0.1.53           *.*
udp4       0      0  *.*                    *.*
`;
  machine.program("netstat", `#!/bin/sh\ncat <<'END'\n${listing}END\n`);
  expect(await sh(":", { network })).toMatchObject({ exitCode: 0, stderr: "" });
  const [, afterOpening] = safehouse.calls()[0].profile.split('(allow network-outbound (remote ip "localhost:*"))');
  const closed = [...afterOpening.matchAll(/^\(deny network-outbound \(remote ip "localhost:(.*)"\)\)$/gm)].map(
    ([, port]) => port,
  );
  expect(closed).toEqual(expect.arrayContaining(["3000", "8080", "53", "5432", "2375", "9229"]));
  expect(closed.filter((port) => /^(400[012]|50001|\*)$/.test(port))).toEqual([]);

  await sh(":");
  machine.program("netstat", "#!/bin/sh\n");
  expect(await sh(":", { network })).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("netstat") });
  for (const { profile } of safehouse.calls().slice(1)) expect(profile).not.toContain("localhost:*");
});

test("check says how to install it", async () => {
  const machine = useMachine();
  machine.env.PATH = "/usr/bin:/bin";
  const { sandbox } = await sandboxOn(machine, { kind: "safehouse" });
  expect(await sandbox.check()).toMatchObject({ result: "fail", remedy: expect.stringContaining("brew install") });
});
