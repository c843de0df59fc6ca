import type { Objection } from "../domain/round.ts";
import { fenced } from "./fence.ts";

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

/** For the agent. `from` is where its branch left the base. */
export function objectionsMessage(objections: readonly Objection[], from: string): string {
  const list = objections.map((each) => `${each.commit.slice(0, 7)}: ${describe(each)}`).join("\n");
  const large = objections.some(({ kind }) => kind === "large")
    ? " A large file that is needed belongs in Git LFS."
    : "";
  return [
    "These commits cannot be pushed:",
    fenced(list, 20_000),
    "A push publishes every commit, so deleting a file in a new one is not enough. Rewrite your own commits since " +
      `${from} so that none of them holds this, and keep everyone else's.${large} ` +
      "Do not print a secret's value. Then end your turn, and do not push.",
  ].join("\n\n");
}
