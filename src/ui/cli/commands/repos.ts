import { describePlacement, type Placement } from "../../../app/repos/clones.ts";
import { listRepositories, planAdding, planCloning, register } from "../../../app/repos/register.ts";
import { checkRepositoryFile, proposeRepositoryFile } from "../../../app/repos/repository-file.ts";
import { allPass } from "../../../domain/check.ts";
import { renderChecks } from "../../terminal/checks.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { headings, table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const list: Handler<{ json?: boolean }> = async (_, { json }) => {
  const repositories = await withCrew({ quiet: true }, listRepositories);
  const rows = repositories.map((each) => [
    each.name,
    `${each.runs}`,
    each.path,
    each.remote ?? each.problem ?? "not cloned",
  ]);
  if (json) printJson({ repositories });
  else print(table([headings("REPOSITORY", "RUNS", "CLONE", "REMOTE"), ...rows]).join("\n"));
};

function registering(plan: (typed: string) => Promise<Placement>): Handler<{ dryRun?: boolean }> {
  return async ([typed = ""], { dryRun = false }) => {
    const placement = await plan(typed);
    const { path, wasKnown } = await register(placement, dryRun);
    const { name, linkTo } = placement;
    const action = describePlacement(placement);
    if (dryRun && action) say(`Would ${action}.`);
    if (!dryRun && linkTo) say(`Linked ${placement.path} to ${linkTo}, which stays where it is.`);
    if (wasKnown) say(`${name} is already in ${path}.`);
    else say(dryRun ? `Would add ${name} to ${path}.` : `Added ${name} to ${path}. Tickets can now name it.`);
  };
}

export const add = registering(planAdding);
export const clone = registering(planCloning);

export const check: Handler<{ json?: boolean }> = async ([typed], { json }) => {
  const checks = await checkRepositoryFile(typed);
  if (json) printJson({ ok: allPass(checks), checks });
  else print(renderChecks(checks));
  return allPass(checks) ? 0 : 1;
};

export const detect: Handler<{ write?: boolean; dryRun?: boolean; json?: boolean }> = async ([typed], options) => {
  const { path, install, gates, text, existing, written } = await proposeRepositoryFile(typed, options);
  if (options.json) return void printJson({ path, install: install ?? null, gates, written });
  say(text.trimEnd());
  if (written) say(`\nWrote ${path}. It counts once it is pushed to the base branch.`);
  else if (options.write) say(`\nWould write ${path}.`);
  else if (existing) say(`\n# ${existing} exists, and what it sets wins over this.`);
};
