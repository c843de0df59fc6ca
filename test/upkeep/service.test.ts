import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readSecrets, saveSecrets } from "../../src/app/service/secrets-file.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { useRig } from "../support/use-rig.ts";
import { standInManagers } from "./managers.ts";

async function serviceRig(options = {}) {
  const rig = await useRig(options);
  const { home } = rig.machine;
  const standIn = standInManagers(rig.machine);
  return {
    ...rig,
    standIn,
    unit: `${home}/.config/systemd/user/groundcrew.service`,
    secrets: `${home}/.config/groundcrew/service.env`,
  };
}

describe.runIf(process.platform === "linux")("crew service", () => {
  test("the unit's own command and environment start a ticket, and its agent outlives the service", async () => {
    const rig = await serviceRig({ config: { sandbox: { env: ["DATABASE_URL"] } } });
    const secrets = { NPM_TOKEN: "build", ANTHROPIC_API_KEY: "agent-key", DATABASE_URL: "db://it's $secret" };
    Object.assign(rig.machine.env, secrets, { HTTPS_PROXY: "me:pw@127.0.0.1:1", UNRELATED_TOKEN: "unrelated-token" });

    const installed = await rig.crew("service", "install", "--save-secrets");

    expect(installed).toMatchObject({ exitCode: 0, all: expect.stringContaining("loginctl enable-linger") });
    const unit = readFileSync(rig.unit, "utf8");
    for (const value of [rig.linear.apiKey, "agent-key", "$secret", "me:pw", "NPM_TOKEN"]) {
      expect(unit + installed.all.replace("NPM_TOKEN", "")).not.toContain(value);
    }
    expect(statSync(rig.secrets).mode & 0o777).toBe(0o600);
    expect(readSecrets(rig.secrets)).toEqual({
      ...secrets,
      HTTPS_PROXY: "me:pw@127.0.0.1:1",
      LINEAR_API_KEY: rig.linear.apiKey,
    });
    const verified = await rig.machine.run(["systemd-analyze", "--user", "verify", rig.unit], {
      env: { XDG_RUNTIME_DIR: rig.machine.root },
    });
    expect(verified).toMatchObject({ exitCode: 0, all: "" });

    const words = (key: string) =>
      unit
        .match(new RegExp(`^${key}=.*`, "gm"))
        .join()
        .match(/"[^"]*"/g)
        .map((word) => JSON.parse(word));
    const id = rig.addTicket();
    rig.script(id, [
      `echo "$DATABASE_URL" >${rig.probe}/seen; while sleep 0.1; do [ -e ${rig.probe}/ask ] && touch ${rig.probe}/alive; done`,
    ]);
    const service = rig.machine.run(["env", "-i", ...words("Environment"), ...words("ExecStart")]);
    rig.machine.onDispose(() => service.kill());
    await expect.poll(() => rig.probed("seen")).toBe(secrets.DATABASE_URL);
    service.kill();
    expect((await service).exitCode).toBe(0);
    writeFile(`${rig.probe}/ask`, "");
    await expect.poll(() => rig.probed("alive")).toBe("");
    expect(await rig.windows()).toEqual([id]);
  });

  test("a restart ends no agent, although tmux 3.7 ties panes to the unit that started their server", async () => {
    const rig = await serviceRig();
    rig.standIn.set("runs");
    const ids = [rig.addTicket()];
    rig.script("any", [`until [ -e ${rig.probe}/ask ]; do sleep 0.1; done; touch ${rig.probe}/$CREW_TICKET.alive`]);
    await rig.crew("service", "install", "--save-secrets");
    await expect.poll(() => rig.state(ids[0])).toBe("working");
    ids.push(rig.addTicket());
    await rig.machine.run(["systemctl", "--user", "restart", "groundcrew.service"]);
    await expect.poll(() => rig.state(ids[1])).toBe("working");
    await rig.crew("service", "uninstall");

    writeFile(`${rig.probe}/ask`, "");
    await expect.poll(() => ids.map((id) => rig.probed(`${id}.alive`))).toEqual(["", ""]);
    expect(ids.map((id) => rig.prompts(id).length)).toEqual([1, 1]);
    expect(rig.standIn.calls().match(/--scope/g)).toHaveLength(1);
  });

  test("under a unit with no user manager, as in CI, an agent starts all the same", async () => {
    const rig = await useRig();
    Object.assign(rig.machine.env, { INVOCATION_ID: "1", XDG_RUNTIME_DIR: rig.machine.root });
    expect(await rig.stateAfterPass(rig.addTicket())).toBe("working");
  });

  test("a key that is only in the shell is refused with both remedies, and other secrets are named", async () => {
    const rig = await serviceRig();
    expect(await rig.crew("service", "install")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/--save-secrets.*linear\.apiKeyFile/),
    });
    expect((await rig.crew("service", "install", "--save-secrets", "--dry-run")).stdout).toContain("KillMode=process");
    expect([rig.unit, rig.secrets].filter(existsSync)).toEqual([]);
    expect(rig.standIn.calls()).not.toMatch(/enable|restart/);

    rig.configure({ linear: { apiKeyFile: writeFile(`${rig.machine.home}/key`, rig.linear.apiKey, 0o600) } });
    rig.machine.env.OPENAI_API_KEY = "agent-key";
    expect(await rig.crew("service", "install")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("lack this shell's OPENAI_API_KEY. "),
    });
    expect(existsSync(rig.secrets)).toBe(false);
  });

  test("status and uninstall follow the service, and a unit of the person's own is left alone", async () => {
    const rig = await serviceRig();
    const status = () =>
      rig.crew("service", "status", "--json").then(({ stdout, exitCode }) => ({ exitCode, ...JSON.parse(stdout) }));
    rig.standIn.set("lingers");
    rig.standIn.set("crashes");
    expect(await rig.crew("service", "install", "--save-secrets")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/failing with exit code 2.*journalctl/s),
    });
    await rig.crew("service", "uninstall", "--dry-run");
    expect(await status()).toMatchObject({ state: "failing", notes: [] });
    expect((await rig.crew("service", "status")).exitCode).toBe(1);

    expect((await rig.crew("service", "uninstall")).stdout).toContain(rig.secrets);
    expect([await status(), existsSync(rig.unit)]).toMatchObject([{ exitCode: 0, state: "not-installed" }, false]);

    writeFile(rig.unit, "mine");
    for (const verb of ["install", "uninstall"])
      expect((await rig.crew("service", verb)).stderr).toContain("not written by crew");
    expect(readFileSync(rig.unit, "utf8")).toBe("mine");
  });
});

describe("the secrets file", () => {
  test("gives back whatever was saved last, and keeps the person's own lines", () => {
    const path = writeFile(`${useMachine().home}/service.env`, "# mine\r\nexport ONE = old\r\nOWN=kept", 0o600);
    const value = fc.string({ unit: fc.constantFrom(..."ab =#$'\"\\\né"), minLength: 1 });
    fc.assert(
      fc.property(value, value, (ONE, TWO) => {
        saveSecrets(path, { ONE, TWO });
        expect(readSecrets(path)).toEqual({ OWN: "kept", ONE, TWO });
      }),
    );
    expect(readFileSync(path, "utf8")).toContain("# mine");
  });

  test("reads as editors save it, and is refused when others can read it or a line is no assignment", () => {
    const path = `${useMachine().home}/service.env`;
    const read = (text: string) => readSecrets(writeFile(path, text, 0o600));
    expect(read("\ufeffA=1\r\n\r\n  \r\n  # note\r\nexport B = 'x y' \r\n\tC=3\r\n# end")).toEqual({
      A: "1",
      B: "x y",
      C: "3",
    });
    for (const text of ["just-a-key\nA=1\n", "A=1\njust-a-key\n", "A: 1\n"])
      expect(() => read(text)).toThrow(/not NAME=value/);
    expect(() => read(`A=${"x".repeat(300_000)}`)).toThrow(/256 KiB/);
    read("A=1");
    chmodSync(path, 0o644);
    expect(() => readSecrets(path)).toThrow(/other users/);
  });
});
