import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type FakeLinearOptions, startFakeLinear, type TicketFields } from "./fake-linear.ts";
import { CREW_BIN, type Machine, writeFile } from "./machine.ts";
import { flatRecord } from "./record.ts";
import { createRepository } from "./repository.ts";

export interface RigOptions {
  /** Merged over the rig's own config. */
  config?: object;
  /** Of the repository `acme/shop`. */
  files?: Record<string, string>;
  linear?: FakeLinearOptions;
}

/** Shell text for a turn that commits one file. */
export const commit = (file = "work.txt", content = "work") =>
  `echo '${content}' > ${file} && git add -A && git commit -qm 'Change ${file}'`;

function merged(base, changes) {
  const isSection = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
  if (!isSection(base) || !isSection(changes)) return changes;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, merged(base[key], value)])),
  };
}

/**
 * The built crew, configured on a machine with a loopback Linear, a repository and the model `scripted`: a plain
 * agent that notes its prompt, plays the turn that `script` gave it, and stays unless that exits. The models
 * `reviewer`, `tester`, `lead` and `designer` are the same program with scripts of their own.
 */
export async function createRig(machine: Machine, options: RigOptions = {}) {
  const linear = await startFakeLinear(options.linear);
  machine.onDispose(() => linear.close());
  machine.env.LINEAR_API_KEY = linear.apiKey;
  const repository = await createRepository(machine, "acme/shop", options.files);
  /** Agents can write here. */
  const probe = join(machine.root, "probe");
  mkdirSync(probe);
  machine.program(
    "agent",
    `#!/bin/sh
stem=${probe}/$CREW_TICKET.$1
turn=1
while ! mkdir "$stem.$turn.started" 2>/dev/null; do turn=$((turn + 1)); done
printf %s "$2" >"$stem.$turn.tmp" && mv "$stem.$turn.tmp" "$stem.$turn.prompt"
for script in "$stem.$turn.sh" "$stem.last.sh" "${probe}/any.$1.last.sh"; do
  if [ -f "$script" ]; then . "$script"; break; fi
done
exec sleep 600
`,
  );

  const parts = ["reviewer", "tester", "lead", "designer"].map((part) => [part, { cmd: `agent ${part}` }]);
  let config: object = {
    linear: { projectSlug: linear.projectSlug, apiUrl: linear.url },
    workspace: { projectDir: repository.projectDir, knownRepositories: [repository.name] },
    models: {
      default: "scripted",
      definitions: { scripted: { cmd: "agent developer" }, ...Object.fromEntries(parts) },
    },
    orchestrator: {
      retryDelaySeconds: 0.1,
      pullRequestPollSeconds: 0.3,
      minimumFreeMemoryMegabytes: 0,
      minimumFreeDiskMegabytes: 0,
    },
    sandbox: { writable: [probe] },
    notifications: { desktop: false },
  };
  const configPath = join(machine.home, ".config/groundcrew/config.ts");
  function configure(changes: object) {
    config = merged(config, changes);
    writeFile(configPath, `export default ${JSON.stringify(config, null, 2)};\n`);
  }
  configure(options.config ?? {});

  /** Starts crew in a process group of its own, for as long as the machine lasts. */
  function start(...args: string[]) {
    const child = machine.run([process.execPath, CREW_BIN, ...args], { detached: true });
    let output = "";
    child.all.on("data", (chunk) => {
      output += chunk;
    });
    async function signal(name: NodeJS.Signals) {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, name);
      return await child;
    }
    machine.onDispose(() => signal("SIGKILL"));
    return { pid: child.pid, output: () => output, ended: () => child.then((result) => result), signal };
  }

  const recordPath = (ticket: string) => join(machine.stateDir, "runs", `${ticket.toLowerCase()}.json`);
  const record = (ticket: string) => flatRecord(recordPath(ticket));

  return {
    machine,
    linear,
    repository,
    probe,
    configPath,
    configure,
    crew: machine.crew,
    start,
    watch: () => start("run", "--watch"),
    /** Gives its identifier. */
    addTicket: (fields: TicketFields = {}): string =>
      linear.addTicket({ description: "In acme/shop.", labels: ["agent-scripted"], ...fields }).identifier,
    /** Shell text for each start in turn; the last goes for all later ones. The ticket `any` stands for every other. */
    script(ticket: string, turns: string[], part = "developer") {
      turns.forEach((turn, index) => {
        writeFile(join(probe, `${ticket}.${part}.${index === turns.length - 1 ? "last" : index + 1}.sh`), turn);
      });
    },
    /** What the agent was given at each start. */
    prompts: (ticket: string, part = "developer") =>
      readdirSync(probe)
        .filter((name) => name.startsWith(`${ticket}.${part}.`) && name.endsWith(".prompt"))
        .sort((first, second) => first.localeCompare(second, "en", { numeric: true }))
        .map((name) => readFileSync(join(probe, name), "utf8")),
    probed: (name: string) =>
      existsSync(join(probe, name)) ? readFileSync(join(probe, name), "utf8").trim() : undefined,
    recordPath,
    /** The stored run, which is cheap to poll. */
    record,
    state: (ticket: string): string | undefined => record(ticket)?.state,
    status: async (...ticket: string[]) => JSON.parse((await machine.crew("status", ...ticket, "--json")).stdout),
    /** One pass, then the run's state: for `expect.poll`. */
    async stateAfterPass(ticket: string): Promise<string | undefined> {
      await machine.crew("run");
      return record(ticket)?.state;
    },
    worktree: (ticket: string) => `${repository.clone}-${ticket.toLowerCase()}`,
    branch: (ticket: string) => `${machine.host().user}-${ticket.toLowerCase()}`,
    windows: async () =>
      (await machine.tmux("list-windows", "-t", "=groundcrew", "-F", "#{window_name}")).stdout.match(/.+/g)?.sort() ??
      [],
  };
}

export type Rig = Awaited<ReturnType<typeof createRig>>;
