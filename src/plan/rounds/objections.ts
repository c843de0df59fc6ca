import type { Objection } from "../../domain/round.ts";
import { changeOf, type Run, type RunPatch } from "../../domain/run.ts";
import { fenced } from "../../text/fence.ts";
import { askPerson, sendBack } from "./changes.ts";

const MAX_TRIES = 2;
const MAX_NAMED = 3;

function describe({ kind, commit, place, what }: Objection): string {
  const id = commit.slice(0, 7);
  switch (kind) {
    case "secret":
      return `${place} holds ${what}`;
    case "large":
      return `${place} is ${what}`;
    case "dropped":
      return `the branch drops ${id} "${what}", which was committed outside the sandbox and is kept at ${place}`;
    case "stray":
      return `the branch holds ${id} "${what}", which is neither this run's own nor on the remote`;
  }
}

export function describeObjections(objections: readonly Objection[]): string {
  const more = objections.length - MAX_NAMED;
  return objections.slice(0, MAX_NAMED).map(describe).join("; ") + (more > 0 ? `; and ${more} more` : "");
}

export function notOverruled({ checking }: Run, objections: readonly Objection[] = []): Objection[] {
  return objections.filter(({ id }) => !checking.overruled?.some((overruled) => overruled.id === id));
}

export function askAboutObjections(run: Run, objections: Objection[]): RunPatch {
  return askPerson(run, `${describeObjections(objections)}, so nothing was pushed`, { objections }, "objection");
}

function message(run: Run, objections: readonly Objection[]): string {
  const list = objections.map((each) => `${each.commit.slice(0, 7)}: ${describe(each)}`).join("\n");
  const large = objections.some(({ kind }) => kind === "large")
    ? " A large file that is needed belongs in Git LFS."
    : "";
  return [
    "These commits cannot be pushed:",
    fenced(list, 20_000),
    "A push publishes every commit, so deleting a file in a new one is not enough. Rewrite your own commits since " +
      `${changeOf(run).from} so that none of them holds this, and keep everyone else's.${large} ` +
      "Do not print a secret's value. Then end your turn, and do not push.",
  ].join("\n\n");
}

/** What stands in the way of pushing the commit that was inspected, if anything does. */
export function object(run: Run, now: number): RunPatch | undefined {
  const { inspection, objectionTries = 0 } = run.checking;
  const dropped = notOverruled(run, inspection?.dropped);
  const found = notOverruled(run, inspection?.objections);
  if (found.length > 0 && objectionTries < MAX_TRIES) {
    const reason = `sent back: ${describeObjections(found)}`;
    return sendBack(run, reason, message(run, found), { objectionTries: objectionTries + 1 }, now);
  }
  return dropped.length + found.length > 0 ? askAboutObjections(run, [...found, ...dropped]) : undefined;
}
