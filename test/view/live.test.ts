import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { claudeConversations, installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";
import { openTerminal } from "./person.ts";

test("a question is read, answered and attached to, and the run paused and resumed, all by keys", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1 } } });
  installClaude(rig.machine);
  const id = rig.addTicket({
    title: "日本語 🎉 \x1b]0;taken\x07\x1b[2Jexport",
    labels: ["agent-claude"],
    description: "In acme/shop. @@ask<<Postgres or SQLite?>>",
    priority: 1,
  });
  const queued = rig.addTicket({ blockedBy: [id] });
  const person = await openTerminal(rig);
  await person.enter("crew run --watch");

  const screen = await person.sees(/1 needs you.*needs-input.*\n {2}Postgres or SQLite\?/s);
  expect(screen).toContain("日本語 🎉 export");
  expect(screen).toMatch(new RegExp(`${queued} +queued +.*${id}`));
  expect(await person.tmux("display", "-p", "#{pane_title}")).not.toBe("taken");

  await person.paste("pq");
  await person.press("s");
  await person.type("SQLite 🎉");
  await person.press("BSpace");
  await person.paste("please\n@@hang");
  await person.sees("> SQLite please");
  await person.press("Enter");
  const lastMessage = () => claudeConversations(rig.machine.stateDir)[0].messages.at(-1);
  await expect.poll(lastMessage).toContain("SQLite please\n@@hang");
  await person.sees(new RegExp(`❯ ${id} +working`));

  await person.press("Enter");
  await person.sees("? for shortcuts");
  await rig.machine.tmux("detach-client", "-s", "=groundcrew");
  await person.sees("q quit");

  await person.press("p");
  await person.sees(new RegExp(`❯ ${id} +paused`));
  await person.press("r");
  await expect.poll(() => rig.record(id).launch.sequence).toBe(2);

  writeFileSync(rig.configPath, "export default {");
  await person.sees(/^The config was not reloaded/m);
  await person.press("q");
  await person.sees("Stopped. The agents are still running.");
  expect(await person.isRestored()).toBe(true);
});

test("`crew watch` approves only after a yes, and only the commit that it showed", async () => {
  const rig = await useRig({ config: { delivery: "approve" } });
  const id = rig.addTicket();
  rig.script(id, [`${commit()}; exit`, `${commit("more.txt")}; exit`]);
  const watch = rig.watch();
  const person = await openTerminal(rig);
  await person.enter("NO_COLOR=1 crew watch");
  await person.sees("a approve");
  expect(await person.tmux("capture-pane", "-p", "-e")).not.toContain("\x1b");

  await person.press("a");
  const first = rig.record(id).head;
  await person.sees(`Approve ${id} at ${first.slice(0, 7)}`);
  await rig.crew("reject", id, "Do more");
  await expect.poll(() => rig.record(id).head !== first && rig.state(id)).toBe("awaiting-approval");
  await person.press("y");
  await person.sees("has changed since you looked");

  await watch.signal("SIGTERM");
  await person.sees("No crew is watching");
  await person.press("a", "n", "a");
  await person.sees(`Approve ${id} at ${rig.record(id).head.slice(0, 7)}`);
  expect(rig.state(id)).toBe("awaiting-approval");
  await person.press("y");
  await person.sees(new RegExp(`❯ ${id} +in-review`));
});

test("a hundred runs scroll, and the view follows a resize", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  await rig.crew("run");
  await rig.crew("pause", id);
  const run = JSON.parse(readFileSync(rig.recordPath(id), "utf8"));
  run.checkouts[0].worktree = undefined;
  for (let number = 101; number < 200; number++) {
    const ticket = { ...run.ticket, id: `id-${number}`, identifier: `BIG-${number}` };
    const copy = { ...run, name: `big-${number}`, ticket, createdAt: run.createdAt + number };
    writeFileSync(rig.recordPath(ticket.identifier), JSON.stringify(copy));
  }
  const person = await openTerminal(rig);
  await person.enter("crew watch");
  await person.sees(/1-\d+ of 100/);

  await person.press("End", "Up");
  expect(await person.sees("❯ BIG-198")).not.toContain("BIG-101");
  await person.tmux("resize-window", "-x", "120", "-y", "50");
  const large = await person.sees(/^(?=─.* of 100 ─$).{120}$/m);
  expect(large.split("\n")[49]).toContain("q quit");
  await person.press("Tab");
  await person.sees(/^BIG-198 .*\nState +paused/m);
});

test("the terminal is given back on every way out, and a background job prints plain lines", async () => {
  const rig = await useRig();
  const person = await openTerminal(rig);
  const pid = () => Number(readFileSync(`${rig.probe}/pid`, "utf8"));
  const exits = [
    () => person.press("C-c"),
    () => process.kill(pid(), "SIGTERM"),
    () => process.kill(pid(), "SIGQUIT"),
    async () => {
      await person.press("C-z");
      await person.sees("Stopped");
      expect(await person.isRestored()).toBe(true);
      await person.enter("fg");
      await person.sees("q quit");
      await person.press("q");
    },
    // A record that cannot even be looked at ends the loop with an error.
    () => rig.machine.run(["sh", "-c", `rm -rf ${rig.machine.stateDir}/runs; touch ${rig.machine.stateDir}/runs`]),
  ];
  for (const exit of exits) {
    await person.enter(`clear; sh -c 'echo $$ >${rig.probe}/pid; exec crew run --watch'`);
    await person.sees("No runs.");
    await exit();
    await person.sees(/ready>\s*$/);
    expect(await person.isRestored()).toBe(true);
  }
  expect(await person.screen()).toContain("crew: ENOTDIR");

  await person.enter(`clear; rm ${rig.machine.stateDir}/runs; crew run --watch &`);
  await person.sees("Watching.");
  await person.enter("kill %%; wait");
  await person.sees("Stopped. The agents");
});
