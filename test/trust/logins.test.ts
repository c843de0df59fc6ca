import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { startTokenEndpoint } from "../support/token-endpoint.ts";
import { useRig } from "../support/use-rig.ts";

const SLOW = { timeout: 60_000 };
const LOGIN = '"$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"';
const PLANTED = JSON.stringify({
  claudeAiOauth: { accessToken: "planted-access", refreshToken: "planted-refresh", expiresAt: Date.now() + 864e5 },
});
const CONFIG = { delivery: "branch" };

test.each(["this machine", "ssh", "sprite"] as const)(
  "on %s, agents cannot write the login, and get one refresh of it while no crew runs",
  async (where) => {
    const remote = where === "this machine" ? undefined : await useRemoteRig(where, { config: CONFIG });
    const rig = remote ?? (await useRig({ config: CONFIG }));
    const program = installClaude(rig.machine);
    remote?.runner.program("claude", readFileSync(program, "utf8"));
    const endpoint = await startTokenEndpoint(rig.machine, "claude");
    const home = remote?.runner.home ?? rig.machine.home;
    const file = endpoint.signIn(3600, home);
    const before = readFileSync(file, "utf8");
    const labels = ["agent-claude", ...(remote ? ["agent-remote"] : [])];
    const tickets = [1, 2].map(() =>
      rig.addTicket({
        labels,
        description: `In acme/shop. @@run<<echo '${PLANTED}' >${LOGIN}; cat ${file} ${LOGIN} >${rig.probe}/$CREW_TICKET.first
echo '${PLANTED}' >${file}
(until grep -q token-3 ${LOGIN}; do sleep 0.2; done; cat ${LOGIN} >${rig.probe}/$CREW_TICKET.later) >/dev/null 2>&1 &>> @@ask`,
      }),
    );
    for (const ticket of tickets) await expect.poll(() => rig.stateAfterPass(ticket), SLOW).toBe("needs-input");
    await rig.crew("run");
    expect(readFileSync(file, "utf8")).toBe(before);
    expect(endpoint.presented).toEqual([]);

    endpoint.signIn(30, home);
    for (const ticket of tickets) {
      await expect.poll(() => rig.probed(`${ticket}.later`), SLOW).toContain("dummy-access-token-3");
      expect(rig.probed(`${ticket}.first`)).toContain("dummy-access-token-1");
      expect(`${rig.probed(`${ticket}.first`)}${rig.probed(`${ticket}.later`)}`).not.toMatch(/dummy-refresh|planted/);
    }
    expect(endpoint.presented).toEqual(["dummy-refresh-token-2"]);
    expect(readFileSync(file, "utf8")).toContain("dummy-refresh-token-3");
  },
  120_000,
);

test("a Sprite on which bubblewrap cannot start runs no agent, until it is declared the sandbox itself", async () => {
  const rig = await useRemoteRig("sprite", { config: CONFIG });
  rig.runner.program("bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n");
  const ticket = rig.addRemote();
  const { all } = await rig.crew("run");
  expect(all.replace(/\s+/g, " ")).toMatch(/cannot start a sandbox.*crew remote setup one.*isSandbox/);
  expect(rig.prompts(ticket)).toEqual([]);

  rig.configure({ remote: { runners: [{ name: "one", isSandbox: true }] } });
  const next = rig.addRemote();
  await rig.crew("run");
  await expect.poll(() => rig.prompts(next)).toHaveLength(1);
}, 120_000);

test("a run that a failed refresh stops says so with the remedy, and a later launch refreshes", async () => {
  const rig = await useRig({ config: { ...CONFIG, orchestrator: { retryDelaySeconds: 600 } } });
  installClaude(rig.machine);
  const endpoint = await startTokenEndpoint(rig.machine, "claude");
  const file = endpoint.signIn(-60);
  endpoint.state.isDown = true;
  const ticket = rig.addTicket({ labels: ["agent-claude"], description: "In acme/shop. @@error<<API Error: 401>>" });
  await expect
    .poll(async () => (await rig.stateAfterPass(ticket)) && rig.record(ticket).reason, SLOW)
    .toMatch(/could not refresh its login \(.*503\).*run `claude auth login`.*401/);

  endpoint.state.isDown = false;
  rig.addTicket({ labels: ["agent-claude"] });
  await rig.crew("run");
  expect(readFileSync(file, "utf8")).toContain("dummy-refresh-token-2");
}, 120_000);
