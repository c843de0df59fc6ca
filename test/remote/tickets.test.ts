import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { startFakeGithub } from "../support/fake-github.ts";
import { claudeConversations, installClaude } from "../support/stand-ins/claude.ts";
import { useRemoteRig } from "./rig.ts";
import { PROVIDERS } from "./runners.ts";

describe.each(PROVIDERS)("on %s", (provider) => {
  test("a ticket is worked, steered, gated and delivered by an agent that only the runner has", async () => {
    const rig = await useRemoteRig(provider, {
      files: { ".crew.yaml": "gates:\n  test: test -f second.txt\n" },
      config: { orchestrator: { minimumFreeMemoryMegabytes: 1e12 } },
    });
    const { machine, runner, repository } = rig;
    const github = await startFakeGithub(machine);
    await github.serve(repository);
    const local = installClaude(machine);
    runner.program("claude", readFileSync(local, "utf8"));
    rmSync(local);
    rmSync(join(runner.home, ".gitconfig"));
    const description = "In acme/shop. @@commit<<first.txt>> @@ask<<Which database?>>";
    const id = rig.addTicket({ labels: ["agent-remote", "agent-claude"], description });
    rig.watch();

    await expect.poll(() => rig.record(id)?.question).toContain("Which database?");
    expect([existsSync(rig.worktree(id)), existsSync(join(runner.worktree(id), "first.txt"))]).toEqual([false, true]);
    await expect.poll(() => rig.windows()).toEqual([`${id} needs-input`]);
    await expect.poll(() => rig.screen(id)).toContain("Which database?");
    await expect.poll(async () => (await rig.crew("diff", id)).stdout).toContain("first.txt");

    expect((await rig.crew("send", id, "SQLite. @@commit<<second.txt>>")).exitCode).toBe(0);
    await expect.poll(() => rig.state(id), { timeout: 60_000 }).toBe("in-review");
    expect(rig.record(id).checking.rounds).toMatchObject([{ gates: [{ name: "test", passed: true }] }]);
    expect(github.pullRequests).toMatchObject([{ headRefName: rig.branch(id) }]);
    expect(await machine.git(repository.remote, "log", "--format=%an", rig.branch(id))).toBe("Test\nTest\nTest");
    expect(claudeConversations(runner.home)).toMatchObject([
      { messages: [expect.anything(), expect.stringContaining("SQLite")] },
    ]);

    await github.merge(github.pullRequests[0], { squash: true });
    await expect.poll(() => rig.record(id), { timeout: 60_000 }).toBeUndefined();
    expect([existsSync(runner.worktree(id)), await rig.windows()]).toEqual([false, []]);
    expect(
      await machine.git(
        repository.clone,
        "for-each-ref",
        "refs/crew",
        "refs/crew-runs",
        `refs/heads/${rig.branch(id)}`,
      ),
    ).toBe("");
  });

  test("an agent works on through a cut link, which holds up no other ticket, and its terminal comes back", async () => {
    const rig = await useRemoteRig(provider, {
      config: { delivery: "branch", orchestrator: { maximumInProgress: 2, pollIntervalMilliseconds: 500 } },
    });
    const id = rig.addRemote();
    rig.script(id, [`echo before; ${rig.until("cut")}; ${commit()}; echo meanwhile; touch ${rig.probe}/done`]);
    const watch = rig.watch();
    await expect.poll(() => rig.screen(id)).toContain("before");
    await expect.poll(() => rig.state(id)).toBe("working");

    rig.runner.cut();
    await expect.poll(() => watch.output()).toContain("Could not reach the runner one");
    await rig.release("cut");
    await expect.poll(() => rig.probed("done")).toBe("");
    const other = rig.addTicket();
    await expect.poll(() => rig.state(other), { timeout: 90_000 }).toBe("working");
    expect(rig.record(id)).toMatchObject({ state: "working", retries: 0, launch: { sequence: 1, phase: "running" } });

    rig.runner.restore();
    await expect.poll(() => rig.log(rig.branch(id))).toContain("Change work.txt");
    await expect.poll(() => rig.screen(id), { timeout: 60_000 }).toContain("meanwhile");
    expect(rig.prompts(id)).toHaveLength(1);
  });

  test("each local terminal shows its own run, also after this machine restarts", async () => {
    const rig = await useRemoteRig(provider);
    const ids = [rig.addRemote(), rig.addRemote()];
    rig.script("any", ['echo "I am $CREW_TICKET"; read -r line; echo "heard $line"']);
    expect((await rig.crew("run")).exitCode).toBe(0);
    for (const id of ids) await expect.poll(() => rig.screen(id)).toContain(`I am ${id}`);

    await rig.machine.tmux("kill-server");
    await rig.crew("run", "--dry-run");
    expect(await rig.windows()).toEqual([]);
    await rig.crew("run");
    for (const id of ids) await expect.poll(() => rig.screen(id)).toContain(`I am ${id}`);
    await rig.machine.tmux("send-keys", "-t", `groundcrew:${ids[1]}`, "hello", "Enter");
    await expect.poll(() => rig.screen(ids[1])).toContain("heard hello");

    await rig.machine.tmux("kill-window", "-t", `groundcrew:${ids[0]}`);
    expect([await rig.stateAfterPass(ids[0]), await rig.windows()]).toEqual(["working", [ids[1]]]);
    await rig.crew("attach", ids[0]);
    await expect.poll(() => rig.screen(ids[0])).toContain(`I am ${ids[0]}`);
    expect(ids.map((id) => rig.prompts(id).length)).toEqual([1, 1]);
  });

  test("a build secret reaches the install step alone, and neither the runner's disk nor any argument", async () => {
    const secret = `secret-${randomUUID()}`;
    const rig = await useRemoteRig(provider, { config: { delivery: "branch" } });
    const install = `echo "token $NPM_TOKEN"; touch ${rig.probe}/installing; ${rig.until("go")}`;
    await rig.repository.push({ ".crew.yaml": JSON.stringify({ install, gates: { test: "false" } }) });
    rig.machine.env.NPM_TOKEN = secret;
    const id = rig.addRemote();
    rig.script(id, [`env >${rig.probe}/env; ${commit()}; exit`, ""]);
    const traces = async () => [
      ...(await rig.tracesOf(secret, rig.runner.root, rig.probe)),
      ...(rig.runner.urls ?? []).filter((url) => url.includes(secret)),
    ];
    rig.watch();

    await expect.poll(() => rig.probed("installing")).toBe("");
    expect(await traces()).toEqual([]);
    expect((await rig.crew("logs", id)).stdout).toContain("token [redacted]");
    rmSync(join(rig.probe, "installing"));
    await rig.release("go");
    await expect.poll(() => rig.probed("env")).toContain("CREW_TICKET");
    rmSync(join(rig.probe, "go"));
    // The gates' clean checkout has an install of its own.
    await expect.poll(() => rig.probed("installing")).toBe("");
    expect(await traces()).toEqual([]);

    expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
    expect([await traces(), await rig.tracesOf(secret, rig.runner.env.XDG_RUNTIME_DIR)]).toEqual([[], []]);
  });

  test("20 tickets are shared between two runners, and all of their commits come home", {
    timeout: 400_000,
  }, async () => {
    const rig = await useRemoteRig(provider, {
      runners: ["one", "two"],
      each: { capacity: 10 },
      config: { orchestrator: { maximumInProgress: 30 } },
    });
    const ids = Array.from({ length: 21 }, () => rig.addRemote());
    const last = ids.pop();
    rig.script("any", [commit()]);

    const { exitCode, stdout } = await rig.crew("run");

    expect([exitCode, ids.map(rig.state), rig.record(last)]).toEqual([0, ids.map(() => "working"), undefined]);
    expect(stdout).toContain("at its capacity of 10");
    expect(ids.filter((id) => rig.record(id).host === "one")).toHaveLength(10);
    expect(await rig.windows()).toHaveLength(20);
    const home = async () =>
      (await rig.machine.git(rig.repository.clone, "branch", "--format=%(subject)")).match(/Change work/g);
    await expect.poll(async () => (await rig.crew("run")) && home(), { timeout: 200_000 }).toHaveLength(20);
  });
});
