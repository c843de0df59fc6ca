import type { Action, Needs, Plan, Policy, Wait, Work } from "../domain/action.ts";
import { holdsSlot, type Run } from "../domain/run.ts";
import type { Ticket } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import type { Refusal } from "./candidates.ts";
import { disksFor, whyDiskIsFull } from "./disks.ts";
import { candidatesOf, dispatch, isDueAgain } from "./dispatch.ts";
import { hostsToAsk } from "./placement.ts";
import { planRun } from "./run-plan.ts";
import { countSlots } from "./slots.ts";

const LAUNCH_PRIORITY_MS = 3000;

export function runName(identifier: string): string {
  return identifier.toLowerCase();
}

function workOn(run: Run, actions: Action[]): Work {
  return { ticket: run.ticket, name: run.name, revision: run.revision, actions };
}

/** Keeps a comment on each ticket that only a person can release, and on no other. */
function noteHolds(waits: readonly Wait[], busy: ReadonlyMap<string, Work>, world: World): Work[] {
  const holds = new Map(waits.filter(({ held }) => held).map((wait) => [wait.ticket.id, wait]));
  const stale = [...world.notedHolds.values()].filter(({ ticket }) => !holds.has(ticket.id));
  const fresh = [...holds.values()].filter(({ ticket, reason }) => world.notedHolds.get(ticket.id)?.reason !== reason);
  return [...fresh, ...stale.map(({ ticket }) => ({ ticket, reason: undefined }))]
    .filter(({ ticket }) => !busy.has(ticket.id))
    .map(({ ticket, reason }) => {
      const actions: Action[] = [{ type: "note-hold", reason }];
      const run = world.runs.find((each) => each.ticket.id === ticket.id);
      return run ? workOn(run, actions) : { ticket, name: runName(ticket.identifier), revision: undefined, actions };
    });
}

function whyNameIsTaken(name: string, ticket: Ticket, names: ReadonlySet<string>, world: World): Refusal | undefined {
  const remedy = `\`crew cleanup ${ticket.identifier}\` saves its work and clears it`;
  if (world.damaged.some((run) => run.name === name)) {
    return { reason: `its run record is damaged; ${remedy}`, held: true };
  }
  return names.has(name) ? { reason: `another ticket's run has the name ${name}; ${remedy}`, held: true } : undefined;
}

function does(work: Work | undefined, type: Action["type"]): boolean {
  return work?.actions.some((action) => action.type === type) ?? false;
}

function isLaunching({ runs, now }: World): boolean {
  return runs.some(
    ({ state, since, cleanup }) => state === "preparing" && !cleanup && now - since < LAUNCH_PRIORITY_MS,
  );
}

/** What to do about the world as it is, and why each ticket that waits does. Runs get slots before new tickets. */
export function plan(world: World, policy: Policy): Plan {
  const slots = countSlots(world, policy);
  const work = new Map<string, Work>();
  const waits: Wait[] = [];
  const needs: Needs = { models: new Set(), hosts: new Set() };
  const disks = world.resources?.disks ?? [];
  const isAnyFull = whyDiskIsFull(disks) !== undefined;
  const whyFull = (repository?: string): string | undefined =>
    isAnyFull ? whyDiskIsFull(disksFor(repository, disks)) : undefined;
  const crowded = slots.limit <= 0 && !world.launchesHeld ? slots.whyNone() : undefined;
  const waitOf = (ticket: Wait["ticket"], { reason, held }: Refusal): Wait => ({
    ticket,
    reason,
    held,
    ...(reason === crowded && { crowdedOut: true }),
  });

  for (const run of world.runs) {
    if (policy.only && policy.only.name !== run.name) continue;
    const observation = world.observations.get(run.name);
    const seen = observation?.revision === run.revision ? observation : undefined;
    const wait = (reason: string): void => void waits.push(waitOf(run.ticket, { reason, held: false }));
    // A person who asks for something by name, such as a cleanup, may be making room.
    if (!policy.only && whyFull(run.repository) !== undefined) continue;
    const actions = planRun({ run, seen, world, policy, slots, wait });
    if (actions.length > 0) work.set(run.ticket.id, workOn(run, actions));
  }

  const runs = new Map(world.runs.map((run) => [run.ticket.id, run]));
  const names = new Set(world.runs.map((run) => run.name));
  for (const candidate of candidatesOf(world, policy)) {
    const { ticket } = candidate;
    const run = runs.get(ticket.id);
    if (run && (!isDueAgain(run, world, policy) || does(work.get(ticket.id), "admit"))) {
      continue;
    }
    const name = run?.name ?? runName(ticket.identifier);
    const outcome =
      (run ? undefined : whyNameIsTaken(name, ticket, names, world)) ??
      dispatch(candidate, { run, hasSlot: run !== undefined && holdsSlot(run) }, slots, world, policy);
    if ("type" in outcome) {
      work.set(ticket.id, { ticket, name, revision: run?.revision, actions: [outcome] });
      for (const host of hostsToAsk(outcome.host, policy.config)) needs.hosts.add(host);
      continue;
    }
    waits.push(waitOf(ticket, outcome));
    for (const model of outcome.needs?.models ?? []) needs.models.add(model);
    for (const host of outcome.needs?.hosts ?? []) needs.hosts.add(host);
  }

  const notes = world.board && !policy.only && whyFull() === undefined ? noteHolds(waits, work, world) : [];
  const all = [...work.values(), ...notes];
  const aboutToLaunch = policy.watching && (needs.models.size > 0 || all.some((each) => does(each, "start")));
  // Cleanups give way to launches, unless it is their slots that tickets are waiting for.
  const givesWay = !policy.only && slots.whyNone() === undefined && (aboutToLaunch || isLaunching(world));
  return { work: givesWay ? all.filter((each) => !does(each, "cleanup")) : all, waits, needs };
}
