import { firstAttempt } from "../../src/domain/attempt.ts";
import { newCheckout } from "../../src/domain/checkout.ts";
import { because } from "../../src/domain/reason.ts";
import { newRun, type Run, runSchema } from "../../src/domain/run.ts";
import { openRunStore } from "../../src/store/runs.ts";

interface Fields extends Partial<Pick<Run, "usage">>, Partial<Pick<Run["attempt"], "summary" | "messages">> {
  title?: string;
  url?: string;
  state?: Run["state"]["name"];
  reason?: string;
  question?: string;
}

/** A run that has no worktree or agent. */
export function aRun(identifier: string, fields: Fields = {}): Run {
  const { title = identifier, url = "", state: name = "done", reason = "", question, usage = [], ...attempt } = fields;
  const run = newRun(
    {
      name: identifier.toLowerCase(),
      source: "linear",
      ticket: { id: identifier, identifier, title, url },
      host: "local",
      ports: { first: 20_000, count: 10 },
      attempt: { ...firstAttempt("scripted"), ...attempt },
      checkouts: [newCheckout("acme/shop")],
    },
    Date.now(),
  );
  // Parsing drops the data that this state does not carry.
  const data = { reason: because("seeded", reason), returnsTo: "preparing", cause: "question", question };
  return runSchema.parse({ ...run, usage, state: { ...run.state, name, ...data } });
}

/** Stores such a run; a `done` one goes to the history. */
export function seedRun(stateDir: string, identifier: string, fields: Fields = {}) {
  const store = openRunStore(stateDir);
  const run = store.save(aRun(identifier, fields));
  if (run.state.name === "done") store.archive(run);
}

export function spent(daysAgo: number, fields = {}) {
  const day = new Date(Date.now() - daysAgo * 86_400_000).toLocaleDateString("sv");
  return { role: "developer", model: "large", day, input: 1000, output: 500, cacheRead: 0, cacheWrite: 0, ...fields };
}
