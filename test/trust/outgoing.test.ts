import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { commit, type Rig } from "../support/crew-rig.ts";
import { remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

const KEY = "q7Zk2Lm9Xw4Rt8Vb1c";
const PASSWORD = "Tr0ub4dor-and-3";
const START_AGAIN = "git reset -q --hard origin/main";

async function objectsOnRemote({ machine, repository }: Rig) {
  return machine.git(repository.remote, "cat-file", "--batch-all-objects", "--batch");
}

test("a key in a commit goes back to the agent, whichever environment searches, and reaches nobody", async () => {
  const rig = await useRig({
    files: { ".crew.yaml": "copy: [.env]\n", "README.md": "The sample password is swordfish.\n" },
    config: { sandbox: { env: ["PAYMENTS", "DEBUG", "DB_HOST"] } },
  });
  const github = await serveOnGithub(rig);
  const dotenv = writeFile(`${rig.repository.clone}/.env`, `DB_PASSWORD=${PASSWORD}\r\nDEMO_PASSWORD=swordfish\r\n`);
  Object.assign(rig.machine.env, { PAYMENTS: KEY, DEBUG: "true", DB_HOST: "localhost" });
  const id = rig.addTicket();
  const leak = `env >debug.txt; echo 'connect("${PASSWORD}")' >db.js; ${commit()}; git rm -q debug.txt; ${commit("more.txt")}`;
  rig.script(id, [
    `${leak}; until [ -f ${rig.probe}/go ]; do sleep 0.1; done; echo "Used $PAYMENTS and ${PASSWORD} on localhost"; exit 0`,
    `${START_AGAIN}; echo "Mended ${KEY} ${PASSWORD} on localhost"; ${turn("work.txt", "true localhost swordfish")}`,
  ]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("working");
  delete rig.machine.env.PAYMENTS;
  rmSync(dotenv);
  writeFile(`${rig.probe}/go`, "");
  const watch = rig.watch();

  await expect.poll(() => rig.state(id)).toBe("in-review");

  expect(rig.prompts(id)).toHaveLength(2);
  expect(rig.prompts(id)[1]).toContain("debug.txt holds the value of PAYMENTS");
  expect(rig.prompts(id)[1]).toContain("db.js holds the value of DB_PASSWORD in .env");
  expect(await objectsOnRemote(rig)).toContain("true localhost swordfish");
  await expect.poll(() => JSON.stringify(rig.linear.comments(id))).toContain("/pull/");
  const told = JSON.stringify([github.pullRequests, rig.linear.comments(id), rig.prompts(id), watch.output()]);
  expect(told).toContain("[redacted] on localhost");
  expect(told + (await objectsOnRemote(rig))).not.toMatch(new RegExp(`${KEY}|${PASSWORD}`));
  const kept = ["runs", "history", "journal", "handed", "groundcrew.log"];
  const traces = await rig.machine.run(["grep", "-rlE", `${KEY}|${PASSWORD}`, ...kept], { cwd: rig.machine.stateDir });
  expect(traces.all).toBe("");
});

test("what the agent does not mend waits for a person, who can overrule that and nothing later", async () => {
  const rig = await useRig({ config: { git: { maximumFileMegabytes: 1 } } });
  const token = (tail: string) => `ghp_${KEY}${KEY}${tail}`;
  const id = rig.addTicket();
  const large = `head -c 2097152 /dev/zero >data.bin; ${commit()}; git rm -q data.bin`;
  const later = `echo ${token("2")} >>fixture.txt; git commit -qam More; exit 0`;
  rig.script(id, [`${large}; ${turn("fixture.txt", token("1"))}`, "exit 0", "exit 0", later, "exit 0"]);
  rig.watch();

  await expect.poll(() => rig.state(id)).toBe("needs-input");
  expect([rig.prompts(id).length, await remoteTip(rig, id)]).toEqual([3, ""]);
  expect(rig.record(id).reason).toContain("data.bin is 2 MB, over the limit of 1 MB");
  expect(rig.record(id).reason).toContain("fixture.txt holds a GitHub token");
  expect((await rig.crew("approve", id)).exitCode).not.toBe(0);

  expect((await rig.crew("approve", id, "--anyway")).exitCode).toBe(0);
  await expect.poll(() => rig.state(id)).toBe("in-review");
  const overruled = await remoteTip(rig, id);
  expect(overruled).toBe(rig.record(id).head);

  await rig.crew("send", id, "Add another");
  await expect.poll(() => rig.state(id)).toBe("needs-input");
  expect(rig.record(id).reason).toMatch(/^fixture.txt holds a GitHub token, so nothing was pushed/);
  expect(await remoteTip(rig, id)).toBe(overruled);
});

test("an agent's login is a secret too, also once the user has logged out", async () => {
  const rig = await useRig();
  installClaude(rig.machine);
  const claudeAiOauth = { accessToken: KEY, refreshToken: "dummy-refresh-token", expiresAt: 4e12 };
  const login = writeFile(`${rig.machine.home}/.claude/.credentials.json`, JSON.stringify({ claudeAiOauth }), 0o600);
  const copy = 'cat "${CLAUDE_SECURESTORAGE_CONFIG_DIR:-$CLAUDE_CONFIG_DIR}/.credentials.json" >notes.txt';
  const description = `In acme/shop. @@run<<${copy}>> @@commit @@wait<<${rig.probe}/go>>`;
  const id = rig.addTicket({ labels: ["agent-claude"], description });
  rig.watch();
  await expect.poll(() => rig.record(id)?.change?.files).toContain("notes.txt");
  rmSync(login);
  writeFile(`${rig.probe}/go`, "");

  await expect.poll(() => rig.state(id)).toBe("needs-input");
  expect([rig.record(id).reason, await remoteTip(rig, id)]).toEqual([
    expect.stringMatching(/^notes.txt holds the /),
    "",
  ]);
});

test("a search that cannot be completed pushes nothing", async () => {
  const rig = await useRig({ files: { ".gitattributes": "*.bin filter=lfs\n" } });
  const id = rig.addTicket();
  const pointer = `version https://git-lfs.github.com/spec/v1\\noid sha256:${"ab".repeat(32)}\\nsize 5\\n`;
  rig.script(id, [`printf '${pointer}' >model.bin; ${turn()}`]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
  expect(rig.record(id).reason).toMatch(/could not be searched.*the LFS content of model.bin/);
  expect(await remoteTip(rig, id)).toBe("");
});

test("a build secret that an install left on a runner is found by a crew that no longer has it", async () => {
  const install = 'printf "token %s" "$NPM_TOKEN" | base64 >cache.txt';
  const rig = await useRemoteRig("ssh", { files: { ".crew.yaml": JSON.stringify({ install }) } });
  rig.machine.env.NPM_TOKEN = KEY;
  const id = rig.addRemote();
  rig.script(id, [`git add -f cache.txt; ${commit()}; ${rig.until("go")}; exit 0`, `${START_AGAIN}; ${turn()}`]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("working");
  delete rig.machine.env.NPM_TOKEN;
  await rig.release("go");
  rig.watch();

  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(rig.prompts(id)[1]).toContain("cache.txt holds the value of NPM_TOKEN");
  expect(await objectsOnRemote(rig)).not.toContain(Buffer.from(`token ${KEY}`).toString("base64"));
  expect(await rig.tracesOf(KEY, rig.runner.root, rig.machine.stateDir)).toEqual([]);
});
