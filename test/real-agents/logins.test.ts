import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFailed, test } from "vitest";
import { createRig } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { startTokenEndpoint } from "../support/token-endpoint.ts";
import { useMachine } from "../support/use-machine.ts";
import { AGENTS, useRealAgents } from "./support.ts";

describe.each(AGENTS)("%s", (agent) => {
  async function setUp() {
    const machine = useMachine();
    const model = await useRealAgents(machine);
    const endpoint = await startTokenEndpoint(machine, agent);
    model.access.accepts = endpoint.accepts;
    delete machine.env.ANTHROPIC_API_KEY;
    if (agent === "claude") await endpoint.actAsProxy();
    machine.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = endpoint.url;
    const config = model.codexConfig.replace(/env_key.*/, "requires_openai_auth = true");
    writeFile(join(machine.home, ".codex/config.toml"), `chatgpt_base_url = "${model.url}/backend-api"\n${config}`);
    const rig = await createRig(machine, { config: { delivery: "branch" } });
    const tickets: string[] = [];
    let evidence = "";
    machine.onDispose(async () => {
      for (const ticket of tickets) evidence += `${(await rig.crew("logs", ticket)).all}\n`;
    });
    onTestFailed(() => console.log(evidence, endpoint.presented));
    function addTicket(script: string) {
      tickets.push(rig.addTicket({ labels: [`agent-${agent}`], description: `In acme/shop. ${script}` }));
      return tickets[tickets.length - 1];
    }
    return { model, endpoint, rig, addTicket };
  }

  test("agents that sit idle outlive their token with no crew process, on one refresh, and cannot change the login", async () => {
    const { model, endpoint, rig, addTicket } = await setUp();
    // Due for a refresh once the agents have had their first turn.
    const file = endpoint.signIn((agent === "claude" ? 280 : 1800) + 35);
    const before = readFileSync(file, "utf8");
    const seen =
      agent === "claude" ? "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json" : "$(realpath $CODEX_HOME/auth.json)";
    const tickets = [1, 2].map(() =>
      addTicket(`@@run<<cat ${seen} >${rig.probe}/seen; echo '{}' >${seen} || echo no >${rig.probe}/refused>> @@ask`),
    );
    for (const ticket of tickets) await expect.poll(() => rig.stateAfterPass(ticket)).toBe("needs-input");
    expect(rig.probed("seen")).toContain(endpoint.issued[0].access);
    expect(rig.probed("seen")).not.toContain("dummy-refresh-token");
    expect([rig.probed("refused"), readFileSync(file, "utf8")]).toEqual(["no", before]);

    await expect.poll(() => readFileSync(file, "utf8")).toContain("dummy-refresh-token-2");
    for (const ticket of tickets) await rig.crew("send", ticket, "@@commit");
    for (const ticket of tickets) await expect.poll(() => rig.stateAfterPass(ticket)).toBe("in-review");
    expect(tickets.map((ticket) => rig.record(ticket).launch.sequence)).toEqual([1, 1]);
    expect(model.requests.at(-1)?.headers.authorization).toBe(`Bearer ${endpoint.issued[1].access}`);
    expect(endpoint.presented).toEqual(["dummy-refresh-token-1"]);
  });

  test("a launch refreshes a token that has run out", async () => {
    const { endpoint, rig, addTicket } = await setUp();
    endpoint.signIn(-60);
    const ticket = addTicket("@@commit");
    await expect.poll(() => rig.stateAfterPass(ticket)).toBe("in-review");
    expect(endpoint.presented).toEqual(["dummy-refresh-token-1"]);
  });

  test("a refresh that is refused is reported with its remedy", async () => {
    const { endpoint, rig, addTicket } = await setUp();
    endpoint.signIn(-60);
    endpoint.signIn(3600, rig.probe);
    const ticket = addTicket("@@commit");
    await expect
      .poll(
        async () =>
          (await rig.stateAfterPass(ticket)) && (await rig.crew("status", ticket)).stdout.replace(/\s+/g, " "),
      )
      .toMatch(new RegExp(`could not refresh its login.*run \`${agent} (auth )?login\``));
  });
});
