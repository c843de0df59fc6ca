import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { useRig } from "../support/use-rig.ts";

const SECRET = "dummy-value-that-must-be-masked";
const numbers = (count: number) => Array.from({ length: count }, (_, index) => index + 1).join("\n");
const bytesUnder = (directory: string) =>
  readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((name) => name.includes(".log"))
    .reduce((sum, name) => sum + statSync(join(directory, name)).size, 0);

test.each(["tmux", "cmux", "a runner"])(
  "in %s, a question is answered and every launch's output kept",
  async (kind) => {
    const config = { workspaceKind: kind === "cmux" ? kind : "tmux", sandbox: { env: ["SHOP_TOKEN"] } };
    const rig = kind === "a runner" ? await useRemoteRig("ssh", { config }) : await useRig({ config });
    if (kind === "cmux") installCmux(rig.machine);
    rig.machine.env.SHOP_TOKEN = SECRET;
    const id = rig.addTicket({ title: "Pay button", ...(kind === "a runner" && { labels: ["agent-remote"] }) });
    rig.script(id, [
      `[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && seq 5000; echo "QUESTION: which currency? ${SECRET}"; exit 0`,
      "echo 'QUESTION: with cents?'; exit 0",
      `${commit()}; echo 'Priced in euros.'; exit 0`,
    ]);
    await rig.crew("run");
    await expect.poll(async () => (await rig.status(id)).state).toBe("needs-input");
    const first = `--- Terminal\n${numbers(5000)}\nQUESTION: which currency? [redacted]`;
    expect((await rig.crew("logs", id)).stdout).toBe(first);

    await rig.crew("run");
    const [, comment] = rig.linear.comments(id);
    expect(comment.body).toMatch(/has a question.*which currency\? \[redacted\].*Reply to answer/s);
    rig.linear.addComment(id, "Euros", { parentId: comment.id });
    const questionAfterPass = async () => (await rig.stateAfterPass(id)) && rig.record(id).question;
    await expect.poll(questionAfterPass).toBe("with cents?");
    expect((await rig.crew("send", id, "No cents")).exitCode).toBe(0);
    await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
    expect(rig.prompts(id)[2]).toMatch(/Pay button.*which currency\?.*Euros.*with cents\?.*No cents$/s);
    expect(rig.linear.comments(id)[0].body).toContain("Priced in euros.");

    await rig.crew("cleanup", id);
    expect((await rig.crew("logs", id)).stdout).toBe(
      `${first}\n--- Terminal, launch 2\nQUESTION: with cents?\n--- Terminal, launch 3\nPriced in euros.`,
    );
    // The run's working files are deleted in the background.
    const traces = () => rig.machine.run(["grep", "-rlF", "-D", "skip", SECRET, rig.machine.stateDir]);
    await expect.poll(async () => (await traces()).stdout).toBe("");
  },
);

test("a failure names the agent's last words, and output outlives a terminal that is killed", async () => {
  const rig = await useRig({ config: { orchestrator: { retries: 0 } } });
  const id = rig.addTicket();
  rig.script(id, ["echo before the crash", "seq 100; echo 'no $& such model' >&2; exit 3"]);
  await rig.crew("run");
  await expect.poll(async () => (await rig.crew("logs", id)).stdout).toContain("before the crash");
  await rig.machine.tmux("kill-server");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("failed");

  expect(rig.linear.comments(id)[0].body).toContain('exited with code 3, saying "99 100 no $& such model"');
  const { launches, screen } = JSON.parse((await rig.crew("logs", id, "--json")).stdout);
  expect(launches).toMatchObject([{ sequence: 1 }, { sequence: 2 }]);
  expect(screen).toMatch(/^before the crash\n.*^1\n2\n.*such model$/ms);
});

test("a runner that restarts loses none of the output that was copied home, and the gap is marked", async () => {
  const rig = await useRemoteRig("ssh");
  const id = rig.addRemote();
  rig.script(id, [`echo early; ${rig.until("more")}; echo later`, "echo resumed"]);
  const watch = rig.watch();
  const logs = async () => (await rig.crew("logs", id)).stdout;
  await expect.poll(() => rig.record(id)?.launch?.copied).toBeDefined();
  await watch.signal("SIGINT");
  await rig.release("more");
  await expect.poll(logs).toBe("--- Terminal\nearly\nlater");

  const memory = rig.runner.env.XDG_RUNTIME_DIR;
  for (const name of readdirSync(memory)) rmSync(join(memory, name), { recursive: true, force: true });
  await rig.runner.tmux("kill-server");
  await expect.poll(async () => (await rig.stateAfterPass(id)) && logs()).toContain("resumed");

  expect(await logs()).toMatch(/^--- Terminal\nearly\n\[crew: the runner no longer has .*\]\n--- Terminal, launch 2/);
});

test("an install that floods takes bounded space on disk and in the terminal, and its two ends are kept", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "install: loud\n" } });
  const flood = 'echo first; yes "$(printf %0999d 0)" | head -n 40000; echo last';
  rig.machine.program("loud", `#!/bin/sh\n${flood}; touch ${rig.probe}/printed; exec sleep 600\n`);
  const id = rig.addTicket();
  const watch = rig.watch();
  await expect.poll(() => rig.probed("printed")).toBe("");
  await expect.poll(async () => (await rig.crew("logs", id, "-n", "1")).stdout).toBe("--- Install\nlast");
  expect(bytesUnder(join(rig.machine.stateDir, "work"))).toBeLessThan(9 * 1024 * 1024);
  const screen = (await rig.machine.tmux("capture-pane", "-p", "-t", "groundcrew:")).stdout;
  expect(screen.trim()).toMatch(/too long to show here; crew logs has its end\]$/);

  await watch.signal("SIGINT");
  await rig.crew("cleanup", id);
  const lines = (await rig.crew("logs", id)).stdout.split("\n").filter((line) => line !== "0".repeat(999));
  expect(lines.slice(0, 4)).toEqual([
    "--- Install",
    "first",
    expect.stringMatching(/at least \d+ MB is left out/),
    "last",
  ]);
});

test("a login that an agent prints is masked, live and in history", async () => {
  const rig = await useRig();
  installClaude(rig.machine);
  const login = { claudeAiOauth: { accessToken: "dummy0Access1Token2Of3No4Known5Form", expiresAt: Date.now() + 1e9 } };
  writeFile(join(rig.machine.home, ".claude/.credentials.json"), JSON.stringify(login));
  const description = `In acme/shop. @@run<<echo login ${login.claudeAiOauth.accessToken} >/dev/tty>> @@hang`;
  const id = rig.addTicket({ labels: ["agent-claude"], description });
  await rig.crew("run");
  const logs = async () => (await rig.crew("logs", id)).stdout;
  await expect.poll(logs).toMatch(/^login \[redacted\]$/m);
  await rig.crew("cleanup", id);
  expect(await logs()).toMatch(/^login \[redacted\]$/m);
});
