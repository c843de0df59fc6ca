import type { Policy } from "../domain/action.ts";
import type { ResolvedConfig } from "../domain/config.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { hasStarted, type Run } from "../domain/run.ts";
import { runnerSettings } from "../domain/runner.ts";
import { agentLabels, type Ticket } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import type { Refusal } from "./candidates.ts";
import { disksFor, whyDiskIsFull, whyDiskIsLow } from "./disks.ts";

/** How long tickets wait for a runner's first answer before they go to those that have given theirs. */
const FIRST_ANSWER_MS = 3000;

/** How many slots are held on each host, counting those given out earlier in this plan. */
export type Loads = ReadonlyMap<string, number>;

function capacityOf(runner: string, config: ResolvedConfig): number {
  return runnerSettings(config.remote, runner).capacity ?? Number.POSITIVE_INFINITY;
}

function whyRunnerHasNoRoom(runner: string, loads: Loads, world: World, config: ResolvedConfig): string | undefined {
  if (world.hosts.get(runner) === false) return `the runner ${runner} does not answer`;
  const low = whyDiskIsLow(world.runnerDisks.get(runner) ?? [], config);
  if (low !== undefined) return `on the runner ${runner}, ${low}`;
  const capacity = capacityOf(runner, config);
  return (loads.get(runner) ?? 0) < capacity ? undefined : `the runner ${runner} is at its capacity of ${capacity}`;
}

/** When this ticket last failed to start on the runner, which may have gone since it last answered. */
function failedOn(runner: string, ticket: Ticket, { runs }: World): boolean {
  return runs.some(
    (run) => run.ticket.id === ticket.id && run.host === runner && run.state === "failed" && !hasStarted(run),
  );
}

/** With `brief`, the answer is moments away, and the ticket's slot is kept for it. */
export function chooseHost(
  ticket: Ticket,
  loads: Loads,
  world: World,
  { config, startedAt }: Policy,
): string | (Refusal & { brief: boolean }) {
  if (!agentLabels(ticket).includes("agent-remote")) return LOCAL_HOST;
  const hosts = config.remote.runners.map(({ name }) => name);
  const whyNot = (runner: string): string | undefined => whyRunnerHasNoRoom(runner, loads, world, config);
  const share = (runner: string): number =>
    (loads.get(runner) ?? 0) / Math.min(capacityOf(runner, config), config.orchestrator.maximumInProgress);
  const failed = (runner: string): number => Number(failedOn(runner, ticket, world));
  const ranked = hosts
    .filter((runner) => whyNot(runner) === undefined)
    .sort((one, other) => failed(one) - failed(other) || share(one) - share(other));

  const patient = world.now - (world.board?.askedAt ?? startedAt) < FIRST_ANSWER_MS;
  const chosen = patient ? ranked[0] : ranked.find((runner) => world.hosts.has(runner));
  if (chosen !== undefined && world.hosts.has(chosen)) return chosen;
  const reason = ranked.length > 0 ? `connecting to ${ranked.join(", ")}` : hosts.map(whyNot).join("; ");
  return { reason, held: false, needs: { hosts }, brief: chosen !== undefined };
}

/** A start on one runner is the time to ask the others again, so that one that is back gets the next ticket. */
export function hostsToAsk(chosen: string, { remote }: ResolvedConfig): string[] {
  return chosen === LOCAL_HOST ? [] : remote.runners.map(({ name }) => name);
}

export function isMemoryLow(host: string, { resources }: World, config: ResolvedConfig): boolean {
  if (host !== LOCAL_HOST || resources === undefined) return false;
  return resources.memoryMegabytes < config.orchestrator.minimumFreeMemoryMegabytes;
}

/** Why nothing more can be launched for this repository on this host now. */
export function whyNoRoom(
  { host, repository }: Pick<Run, "host" | "repository">,
  loads: Loads,
  world: World,
  config: ResolvedConfig,
): string | undefined {
  const { resources } = world;
  if (resources === undefined) return "reading free memory and disk";
  if (isMemoryLow(host, world, config)) {
    const floor = config.orchestrator.minimumFreeMemoryMegabytes;
    return `free memory is under ${floor} MB (orchestrator.minimumFreeMemoryMegabytes)`;
  }
  // A runner's run has its record and its branch on this machine too.
  const disks = disksFor(repository, resources.disks);
  const here = whyDiskIsFull(disks) ?? whyDiskIsLow(disks, config);
  return here ?? (host === LOCAL_HOST ? undefined : whyRunnerHasNoRoom(host, loads, world, config));
}
