import { freshChecking } from "../../src/domain/round.ts";
import { newRun } from "../../src/domain/run.ts";
import { openRunStore } from "../../src/store/runs.ts";

/** Stores a run that has no worktree or agent; a `done` one goes to the history. */
export function seedRun(stateDir: string, identifier: string, { title = identifier, url = "", ...fields } = {}) {
  const store = openRunStore(stateDir);
  const choices = {
    name: identifier.toLowerCase(),
    ticket: { id: identifier, identifier, title, url },
    repository: "acme/shop",
    host: "local",
    model: "scripted",
    ports: { first: 20_000, count: 10 },
    checking: freshChecking({}),
  };
  const run = store.save({ ...newRun(choices, Date.now()), state: "done", ...fields });
  if (run.state === "done") store.archive(run);
}

export function spent(daysAgo: number, fields = {}) {
  const day = new Date(Date.now() - daysAgo * 86_400_000).toLocaleDateString("sv");
  return { role: "developer", model: "large", day, input: 1000, output: 500, cacheRead: 0, cacheWrite: 0, ...fields };
}
