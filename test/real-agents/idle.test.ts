import { expect, test } from "vitest";
import { createRig } from "../support/crew-rig.ts";
import { useMachine } from "../support/use-machine.ts";
import { openTerminal } from "../view/person.ts";
import { AGENTS, MODELS, useRealAgents } from "./support.ts";

// Copilot CLI first asks the person whether to resume a session that was active only seconds ago.
test.each([...AGENTS, "gemini", "opencode"])(
  "an idle %s is closed, and attaching resumes it at no cost",
  async (agent) => {
    const machine = useMachine();
    const model = await useRealAgents(machine);
    const rig = await createRig(machine, {
      config: { delivery: "branch", models: MODELS, orchestrator: { idleMinutes: 0.05 } },
    });
    const id = rig.addTicket({ labels: [`agent-${agent}`], description: "In acme/shop. @@commit<<first.txt>>" });
    const stands = () => [rig.state(id), rig.record(id)?.launch?.sequence, rig.record(id)?.launch?.phase];
    rig.watch();
    await expect.poll(stands).toEqual(["in-review", 1, "ended"]);
    const asked = model.requests.length;

    const person = await openTerminal(rig, { width: 120, height: 50 });
    await person.enter(`crew attach ${id}`);
    await person.sees("first.txt");
    await expect.poll(() => rig.record(id).launch.usedAt - rig.record(id).launch.at).toBeGreaterThan(5000);
    expect([stands(), model.requests.length]).toEqual([["in-review", 2, "running"], asked]);

    await rig.crew("send", id, "@@commit<<second.txt>>");
    await expect.poll(() => [rig.record(id).change.files.length, ...stands()]).toEqual([2, "in-review", 2, "running"]);
    expect(model.requests.at(-1)?.messages.join()).toMatch(/first\.txt.*second\.txt/s);
  },
);
