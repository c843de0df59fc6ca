import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { gateCheck } from "../../src/text/trial.ts";
import { useRemoteRig } from "../remote/rig.ts";
import { turn } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { useNewcomer } from "./newcomer.ts";

const yaml = (settings: object) => ({ ".crew.yaml": JSON.stringify(settings) });

test("says what is denied, missing or red, doctor shows that, and runs on the base use it", async () => {
  const rig = await useRig();
  const { machine, repository, probe } = rig;
  const doctor = async () => {
    const { checks } = JSON.parse((await rig.crew("doctor", "--json")).stdout);
    return checks.find(({ name }) => name === "install and gates of acme/shop");
  };
  const red = `test -f work.txt || echo base >>${probe}/bases; echo 1 failing; exit 1`;
  const gates = { built: 'test -f installed && test "$TERM" = xterm', red };
  const more = {
    host: "curl -sSf --noproxy '' https://shop.invalid || { echo shop.invalid; false; }",
    tool: "no-such-tool",
    path: "touch /usr/made",
  };
  await repository.push({
    ...yaml({ install: "touch installed", copy: [".env"], gates: { ...gates, ...more } }),
    ".gitignore": "installed",
  });
  expect(await doctor()).toMatchObject({ result: "warn", detail: "never tried" });
  expect((await rig.crew("repos", "try", "--dry-run")).stdout).toContain("install: touch installed");
  expect(await rig.crew("repos", "try", "other")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("acme/shop"),
  });

  const { stdout, exitCode } = await rig.crew("repos", "try", "shop");

  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/warn +checkout: .env was not copied.*ok +install: touch installed\nok +gate built/s);
  expect(stdout).toMatch(/FAIL +gate red: red: .*\n +\| 1 failing\n.*Mend it on the base/);
  expect(stdout).toMatch(/gate host: denied.*`crew allow shop.invalid`.*gate tool: missing.*Install no-such-tool/s);
  expect(stdout).toMatch(/gate path: denied.*from \/usr\/made\. Add that to sandbox.writable/s);
  expect(await doctor()).toMatchObject({ result: "warn", detail: expect.stringMatching(/gate red: red.*gate tool/s) });
  expect(readdirSync(`${repository.projectDir}/acme`).filter((name) => !name.startsWith("."))).toEqual(["shop"]);
  expect(await machine.git(repository.clone, "for-each-ref")).not.toContain("try-");

  await repository.push(yaml({ install: "touch installed", gates }));
  expect((await doctor()).detail).toContain("changed since");
  await rig.crew("repos", "try");
  const id = rig.addTicket();
  rig.script(id, [turn(), "exit 0"]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect([rig.probed("bases"), (await rig.status(id)).outcome]).toEqual(["base\nbase", "unverified"]);
});

test("on a runner, a failed install is shown without its secret, and no gate is said to pass", async () => {
  const rig = await useRemoteRig("ssh", {
    files: yaml({ install: "echo token $NPM_TOKEN; exit 4", gates: { test: "true" } }),
  });
  rig.machine.env.NPM_TOKEN = "a-dummy-build-secret";
  const { stdout } = await rig.crew("repos", "try", "--runner", rig.runner.name, "--json");
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    repositories: [
      {
        checks: [
          { name: "base" },
          { name: "install", result: "fail", detail: expect.stringMatching(/exit code 4.*token \[redacted\]/s) },
          { name: "gates", detail: "not run: test" },
        ],
      },
    ],
  });
  expect(await rig.tracesOf("a-dummy-build-secret", rig.runner.root, rig.machine.stateDir)).toEqual([]);
});

test("crew init --try tries them, and doctor then says that they passed", async () => {
  const { machine, repository, init } = await useNewcomer();
  await repository.push({ Makefile: "test:\n\ttrue\n" });
  const result = await init("--yes", "--try");
  expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/ok +gate test: make test/) });
  expect((await machine.crew("doctor", "--offline")).stdout).toMatch(
    /ok +install and gates of acme\/shop: passed \d+s ago/,
  );
});

test("gates that run no tests are said to, by the trial and with the work", async () => {
  const rig = await useRig({ files: { Makefile: "lint:\n\ttrue\n" } });
  expect((await rig.crew("repos", "try")).stdout).toMatch(/ok +gate lint.*warn +tests: no gate runs any/s);
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect((await rig.status(id)).caveats).toEqual(["no tests: the repository has no gate for them, only lint"]);
});

const UNLISTED = { host: "r.test", port: 443, reason: "host not allowed" };

test.each([
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", {}, /missing.*port 5432.*services.*hostPorts/s],
  ['connection to server at "localhost" (::1), port 5432 failed: Connection refused', {}, /port 5432 in the sandbox/],
  ["sh: 1: pnpm: not found", {}, /missing.*corepack enable/s],
  ["make: go: No such file or directory", { programOutside: "/opt/go/bin/go" }, /denied.*sandbox.readable/s],
  ["ERR_PNPM_OUTDATED_LOCKFILE", { isInstall: true }, /Bring the lockfile up to date/],
  ["npm error code E401", { isInstall: true }, /denied.*remote.secretNames/s],
  ["OSError('Tunnel connection failed: 403 Forbidden')", { denied: [UNLISTED] }, /^denied.*crew allow r.test/s],
  [`Error: the cause${"\n    at f (a.js:1:2)\nnpm notice".repeat(20)}`, {}, /\| Error: the cause\n[^|]*$/],
  ["go: go.mod requires go >= 1.30", {}, /another version/],
])("%s has its remedy", (output, circumstances, expected) => {
  const gate = { name: "a", command: "a", passed: false, ending: "exit code 127", output, cannotRun: "127" };
  const { detail, remedy } = gateCheck("a", gate, { denied: [], ...circumstances });
  expect(`${detail}\n${remedy}`).toMatch(expected);
});
