import type { Action, Needs, Plan, Policy, Wait, Work } from "../domain/action.ts";
import type { Reason } from "../domain/reason.ts";
import { checkoutOf, isIn, type Run, runName } from "../domain/run.ts";
import type { TicketRef } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import { withCommands } from "../text/remedies.ts";
import { Alarm } from "./alarm.ts";
import { asCandidate, hold, type Refusal } from "./candidates.ts";
import { ownDisks, whyDiskIsFull } from "./disks.ts";
import { dispatch, isDueAgain } from "./dispatch.ts";
import { holdNotices } from "./notices.ts";
import { hostsToAsk } from "./placement.ts";
import { planRun } from "./run-plan.ts";
import type { Planning } from "./situation.ts";
import { countSlots } from "./slots.ts";

const LAUNCH_PRIORITY_MS = 3000;

function workOn(run: Run, actions: Action[]): Work {
  return { ticket: run.ticket, name: run.name, revision: run.revision, actions };
}

function workOnTicket(ticket: TicketRef, actions: Action[], world: World): Work {
  const run = world.runs.find(({ name, ticket: { id } }) => id === ticket.id || name === runName(ticket.identifier));
  return { ticket, name: run?.name ?? runName(ticket.identifier), revision: run?.revision, actions };
}

/** Keeps a comment on each ticket that only a person can release, and on no other. */
function noteHolds(waits: readonly Wait[], world: World): Work[] {
  const holds = waits
    .filter(({ held }) => held)
    .map(({ ticket, reason }) => ({ ticket, reason: withCommands(reason, ticket.identifier) }));
  const held = new Set(holds.map(({ ticket }) => ticket.id));
  const stale = [...world.notedHolds.values()].filter(({ ticket }) => !held.has(ticket.id));
  const fresh = holds.filter(({ ticket, reason }) => world.notedHolds.get(ticket.id)?.reason !== reason);
  return [...fresh, ...stale.map(({ ticket }) => ({ ticket, reason: undefined }))].map(({ ticket, reason }) =>
    workOnTicket(ticket, [{ type: "note-hold", reason }], world),
  );
}

function whyNameIsTaken(name: string, names: ReadonlySet<string>, world: World): Refusal | undefined {
  if (world.damaged.some((run) => run.name === name)) return hold("damaged", "its run record is damaged", "cleanup");
  return names.has(name) ? hold("name-taken", `another ticket's run has the name ${name}`, "cleanup") : undefined;
}

function does(work: Work | undefined, type: Action["type"]): boolean {
  return work?.actions.some((action) => action.type === type) ?? false;
}

/** Cleanups give way to launches, unless it is their slots that tickets are waiting for. */
function cleanupsGiveWay(work: readonly Work[], needs: Needs, { world, policy, slots, alarm }: Planning): boolean {
  if (policy.only || slots.whyNone() !== undefined || !work.some((each) => does(each, "cleanup"))) return false;
  if (policy.watching && (needs.agents.size > 0 || work.some((each) => does(each, "start")))) return true;
  return world.runs.some((run) => isIn(run, "preparing") && !alarm.hasCome(run.state.since + LAUNCH_PRIORITY_MS));
}

/** What to do about the world as it is, why each ticket that waits does, and when to plan again. */
export function plan(world: World, policy: Policy): Plan {
  const { config, only } = policy;
  const planning = { world, policy, slots: countSlots(world, config), alarm: new Alarm(world.now) };
  /** By run name. */
  const work = new Map<string, Work>();
  const waits: Wait[] = [];
  const needs: Needs = { agents: new Set(), hosts: new Set() };

  // Runs get slots before new tickets.
  for (const run of world.runs) {
    // A person who asks for something by name, such as a cleanup, may be making room on a full disk.
    if (only ? only.name !== run.name : whyDiskIsFull(ownDisks(world, checkoutOf(run).repository))) continue;
    const observation = world.observations.get(run.name);
    const seen = observation?.revision === run.revision ? observation : undefined;
    const wait = (reason: Reason): void => void waits.push({ ticket: run.ticket, reason, held: false });
    const actions = planRun({ ...planning, run, seen, wait });
    if (actions.length > 0) work.set(run.name, workOn(run, actions));
  }

  const runs = new Map(world.runs.map((run) => [run.ticket.id, run]));
  const names = new Set(world.runs.map((run) => run.name));
  const named = only?.ticket ? [asCandidate(only.ticket, config)] : [];
  for (const candidate of only ? named : (world.source?.candidates ?? [])) {
    const { ticket } = candidate;
    const run = runs.get(ticket.id);
    if (run && (!isDueAgain(run, planning) || does(work.get(run.name), "admit"))) continue;
    const name = run?.name ?? runName(ticket.identifier);
    const outcome = (run ? undefined : whyNameIsTaken(name, names, world)) ?? dispatch(candidate, name, run, planning);
    if ("type" in outcome) {
      names.add(name);
      work.set(name, { ticket, name, revision: run?.revision, actions: [outcome] });
      for (const host of hostsToAsk(outcome.host, config)) needs.hosts.add(host);
      continue;
    }
    waits.push({ ticket, reason: outcome.reason, held: outcome.held });
    for (const agent of outcome.needs?.agents ?? []) needs.agents.add(agent);
    for (const host of outcome.needs?.hosts ?? []) needs.hosts.add(host);
  }

  const mayNote = world.source && !only && !whyDiskIsFull(ownDisks(world));
  const notices = mayNote ? holdNotices(waits, planning) : [];
  const notes = [
    ...(mayNote ? noteHolds(waits, world) : []),
    ...notices.map(({ ticket, actions }) => workOnTicket(ticket, actions, world)),
  ];
  const all = [...work.values(), ...notes.filter(({ name }) => !work.has(name))];
  const now = cleanupsGiveWay(all, needs, planning) ? all.filter((each) => !does(each, "cleanup")) : all;
  return { work: now, waits, needs, wakeAt: planning.alarm.wakeAt };
}
