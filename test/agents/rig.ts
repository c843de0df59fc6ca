import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { openAgent } from "../../src/adapters/agents/registry.ts";
import { openSandbox } from "../../src/adapters/sandboxes/registry.ts";
import { openTerminal } from "../../src/adapters/terminals/registry.ts";
import { type AgentLaunch, type HeadlessRequest, messageTag } from "../../src/domain/agent.ts";
import type { NetworkGrant } from "../../src/domain/sandbox.ts";
import { execScript } from "../../src/os/shell.ts";
import { type Machine, writeFile } from "../support/machine.ts";

interface RigOptions {
  confined?: boolean;
  name?: string;
  /** Goes before the sandbox's command. */
  prefix?: string[];
  grant?(run: string, hosts: string[]): Promise<NetworkGrant>;
}

/** Does for one agent what the engine does: writes its files, confines it and runs it in tmux. */
export async function agentRig(machine: Machine, cmd: string, options: RigOptions = {}) {
  const { confined = true, name = "run" } = options;
  const host = machine.host();
  const root = join(machine.stateDir, "work", name);
  const worktree = join(machine.home, "dev", name);
  const place = { worktree, inputDir: join(root, "input"), stateDir: join(root, "state") };
  for (const path of [worktree, place.stateDir, join(root, "home")]) mkdirSync(path, { recursive: true });
  const reopen = () => openAgent(host, { cmd, color: "#000000" });
  const agent = await reopen();
  const terminal = () => openTerminal(host, "tmux");
  let sequence = 0;

  function request(prompt: string, more: Partial<HeadlessRequest> = {}) {
    sequence += 1;
    return { ...place, sequence, prompt, confined, ...more };
  }

  async function confine(launch: AgentLaunch) {
    const config = { kind: confined ? "auto" : "none", readable: [], writable: [], env: [], allowHosts: [] } as const;
    const sandbox = await openSandbox(host, config, [machine.stateDir]);
    const { command, files } = sandbox.wrap(launch.command, {
      readable: [place.inputDir, ...launch.readable],
      writable: [worktree, place.stateDir, ...launch.writable],
      overlays: [],
      protected: [],
      home: join(root, "home"),
      controlDir: root,
      network: await options.grant?.(name, launch.hosts),
    });
    await host.write([...launch.files, ...files]);
    return { ...command, argv: [...(options.prefix ?? []), ...command.argv] };
  }

  const screen = async () => (await terminal()).capture(name);
  const paneTitle = async () => (await (await terminal()).list()).terminals.get(name)?.paneTitle;
  const observe = async () => agent.observe({ ...place, sequence, paneTitle: await paneTitle(), screen });

  return {
    host,
    agent,
    reopen,
    place,
    request,
    screen,
    observe,
    activity: async () => (await observe()).activity,
    /** Runs an interactive launch with no terminal, for a program that needs none. */
    run: async (prompt: string, more?: Partial<HeadlessRequest>) =>
      host.exec(await confine(await agent.launch(request(prompt, more)))),
    async headless(prompt: string, more?: Partial<HeadlessRequest>) {
      const result = await host.exec(await confine(await agent.launchHeadless(request(prompt, more))));
      return { ...agent.readAnswer(result.stdout, result.exitCode), stderr: result.stderr };
    },
    async start(prompt: string, sessionId?: string) {
      const command = await confine(await agent.launch(request(prompt, { sessionId })));
      const inner = writeFile(join(root, `inner-${sequence}.sh`), execScript(command));
      const script = writeFile(
        join(root, `${sequence}.sh`),
        `#!/bin/sh\nexec env -i TERM="$TERM" /bin/sh ${inner}\n`,
        0o755,
      );
      await (await terminal()).open(name, script, { title: name, state: "working", model: "agent", color: "#000000" });
    },
    async send(text: string) {
      const tag = messageTag(randomBytes(4).toString("hex"));
      await (await terminal()).send(name, `${tag} Do as this message says:`, text);
      return tag;
    },
    async press(key: string) {
      const { stdout } = await machine.tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_start_command}");
      const pane = stdout.split("\n").find((line) => line.includes(`${root}/`));
      await machine.tmux("send-keys", "-t", pane?.split(" ")[0] ?? "", key);
    },
    close: async () => (await terminal()).close(name),
  };
}
