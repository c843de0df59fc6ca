import type { ResolvedConfig } from "../domain/config.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { because, type Reason } from "../domain/reason.ts";
import { isIn } from "../domain/run.ts";
import { runnerSettings } from "../domain/runner.ts";
import { agentLabels, type Ticket } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import type { Alarm } from "./alarm.ts";
import type { Refusal } from "./candidates.ts";
import { ownDisks, whyDiskIsFull, whyDiskIsLow } from "./disks.ts";

/** How long tickets wait for a runner's first answer before they go to those that have given theirs. */
const FIRST_ANSWER_MS = 3000;

/** How many slots are held on each host, counting those given out earlier in this plan. */
export type Loads = ReadonlyMap<string, number>;

export function capacityOf(host: string, config: ResolvedConfig): number {
  return runnerSettings(config.remote, host).capacity ?? Number.POSITIVE_INFINITY;
}

export function isMemoryLow(host: string, { resources }: World, { orchestrator }: ResolvedConfig): boolean {
  return (resources.get(host)?.memoryMegabytes ?? Number.POSITIVE_INFINITY) < orchestrator.minimumFreeMemoryMegabytes;
}

function whyHostHasNoRoom(host: string, loads: Loads, world: World, config: ResolvedConfig): string | undefined {
  if (world.hosts.get(host) === false) return `the runner ${host} does not answer`;
  if (isMemoryLow(host, world, config)) {
    return `free memory is under ${config.orchestrator.minimumFreeMemoryMegabytes} MB (orchestrator.minimumFreeMemoryMegabytes)`;
  }
  const low = whyDiskIsLow(world.resources.get(host)?.disks.filter(({ repository }) => !repository) ?? [], config);
  if (low !== undefined) return `on the runner ${host}, ${low}`;
  const capacity = capacityOf(host, config);
  return (loads.get(host) ?? 0) < capacity ? undefined : `the runner ${host} is at its capacity of ${capacity}`;
}

/** Why nothing more can be launched for this repository on this host now. */
export function whyNoRoom(
  host: string,
  repository: string,
  loads: Loads,
  world: World,
  config: ResolvedConfig,
): Reason | undefined {
  if (!world.resources.has(LOCAL_HOST)) return because("observing", "reading free memory and disk");
  const disks = ownDisks(world, repository);
  const why = whyDiskIsFull(disks) ?? whyDiskIsLow(disks, config) ?? whyHostHasNoRoom(host, loads, world, config);
  return why === undefined ? undefined : because("no-room", why);
}

/** Whether this ticket last failed to start on the runner, which may have gone since it last answered. */
function failedOn(runner: string, ticket: Ticket, { runs }: World): boolean {
  return runs.some(
    (run) => run.ticket.id === ticket.id && run.host === runner && isIn(run, "failed") && !run.attempt.started,
  );
}

/** With `brief`, the answer is moments away, and the ticket's slot is kept for it. */
export function chooseHost(
  ticket: Ticket,
  loads: Loads,
  world: World,
  config: ResolvedConfig,
  alarm: Alarm,
): string | (Refusal & { brief: boolean }) {
  if (!agentLabels(ticket).includes("agent-remote")) return LOCAL_HOST;
  const hosts = config.remote.runners.map(({ name }) => name);
  const whyNot = (runner: string): string | undefined => whyHostHasNoRoom(runner, loads, world, config);
  const share = (runner: string): number =>
    (loads.get(runner) ?? 0) / Math.min(capacityOf(runner, config), config.orchestrator.maximumInProgress);
  const failed = (runner: string): number => Number(failedOn(runner, ticket, world));
  const ranked = hosts
    .filter((runner) => whyNot(runner) === undefined)
    .sort((one, other) => failed(one) - failed(other) || share(one) - share(other));

  const patient = !alarm.hasCome((world.source?.askedAt ?? world.now) + FIRST_ANSWER_MS);
  const chosen = patient ? ranked[0] : ranked.find((runner) => world.hosts.has(runner));
  if (chosen !== undefined && world.hosts.has(chosen)) return chosen;
  const reason =
    ranked.length > 0
      ? because("observing", `connecting to ${ranked.join(", ")}`)
      : because("no-room", hosts.map(whyNot).join("; "));
  return { reason, held: false, needs: { hosts }, brief: chosen !== undefined };
}

/** A start on one runner is the time to ask the others again, so that one that is back gets the next ticket. */
export function hostsToAsk(chosen: string, { remote }: ResolvedConfig): string[] {
  const runners = remote.runners.map(({ name }) => name);
  return runners.includes(chosen) ? runners : [];
}
