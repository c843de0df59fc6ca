import { type Check, trying } from "../../domain/check.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { Base } from "../../domain/worktree.ts";
import { type Crew, cloneOf } from "../../engine/crew.ts";
import { filtersOf } from "../../git/filtered.ts";
import { localHost } from "../../wiring.ts";

/** Makes a worktree, which tries each filter on the host and in the sandbox. Nothing when there are no filters. */
export function checkFilters(crew: Crew, repository: string, base: Base): Promise<Check[]> {
  const name = `git filters in ${repository}`;
  return trying(name, async () => {
    const clone = cloneOf(crew, repository);
    const { set, missing } = await filtersOf(localHost(), clone, base.commit);
    const checks = missing.map(
      (filter): Check => ({
        name,
        result: "warn",
        detail: `${filter} is not set up in ${clone}, so agents get its files as they are stored`,
        remedy: filter.startsWith("git-crypt") ? "Run git-crypt unlock there." : "Set it up as the repository says.",
      }),
    );
    if (set.length === 0) return checks;
    const { worktrees } = await crew.site(LOCAL_HOST);
    const worktree = worktrees.locate(repository, `doctor+${repository.replace(/\W/g, "-")}`);
    await worktrees.create(worktree, { ...base, settings: { ...base.settings, copy: [] } });
    await worktrees.remove(worktree);
    return [{ name, result: "pass" as const, detail: `${set.join(", ")}: the same in the sandbox` }, ...checks];
  });
}
