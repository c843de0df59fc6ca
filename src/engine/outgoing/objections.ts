import { ROLES } from "../../domain/agent.ts";
import { CrewError, explain, isTransient } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { Objection } from "../../domain/round.ts";
import { baseOf, changeOf, worktreeOf } from "../../domain/run.ts";
import { unfilteredFiles } from "../../git/filtered.ts";
import { readCopies } from "../../git/outgoing/copies.ts";
import { alreadyPublished } from "../../git/outgoing/known.ts";
import { searchOutgoing } from "../../git/outgoing/search.ts";
import { placeOf } from "../../jobs/workspace.ts";
import { looksGenerated, type Secret, secretsInVariables } from "../../os/secret-values.ts";
import { roleOf } from "../../plan/rounds/team.ts";
import { cloneOf } from "../crew.ts";
import type { RunHandle } from "../run-handle.ts";

async function loginSecrets(handle: RunHandle): Promise<Secret[]> {
  const { crew, run } = handle;
  const site = await handle.site();
  const logins = ROLES.map(async (role) => {
    const agent =
      role === "developer" ? run.attempt.agent : roleOf(role, run.attempt.checking.request, crew.config)?.agent;
    if (agent === undefined || crew.config.models.definitions[agent] === undefined) return [];
    const values = await (await site.agent(agent)).loginSecrets?.(placeOf(site, run, role));
    return (values ?? [])
      .flatMap((SECRET) => secretsInVariables({ SECRET }))
      .map(({ value }) => ({ what: `the login of ${agent}`, value }));
  });
  return (await Promise.all(logins)).flat();
}

/** What can have changed since the launch, or was handed over by a version of crew that kept no note. */
async function noteLatest(handle: RunHandle): Promise<Secret[]> {
  const { crew, run } = handle;
  const { host } = await handle.site();
  const [logins, copies] = await Promise.all([
    loginSecrets(handle),
    readCopies(host, worktreeOf(run).clone, baseOf(run).settings.copy),
  ]);
  const passed = Object.fromEntries(crew.config.sandbox.env.map((name) => [name, host.env[name]]));
  const variables = [...secretsInVariables(passed), ...secretsInVariables(host.env, { namedOnly: true })];
  const secrets = [...variables, ...logins, ...copies.secrets];
  crew.handed.add(run.name, secrets, copies.files);
  return secrets;
}

async function search(handle: RunHandle): Promise<Objection[]> {
  const { crew, run } = handle;
  const { remote, branch } = baseOf(run);
  const { from, commit: head } = changeOf(run);
  const revisions = [`refs/remotes/${remote}/${branch}`, handle.checkout.delivery.pushed ?? []].flat();
  const [{ host }, others, secrets] = await Promise.all([
    crew.site(LOCAL_HOST),
    Promise.all(revisions.map((revision) => crew.branches.resolve(handle.checkout.repository, revision))),
    noteLatest(handle),
  ]);
  const clone = { path: cloneOf(crew, handle.checkout.repository), env: host.env };
  const base = [from, ...(others[0] ? [others[0]] : [])];
  // Only words are worth a pass over the base beforehand, since nothing else turns up in a summary by chance.
  const words = secrets.filter(({ value }) => !looksGenerated(value));
  const known = await alreadyPublished(
    clone,
    base,
    words.map(({ value }) => value),
  );
  crew.handed.release(
    run.name,
    words.filter(({ value }) => known.has(value)),
  );
  const published = [from, ...others.flatMap((commit) => commit ?? [])];
  const sought = { ...crew.handed.of(run.name), maximumMegabytes: crew.config.git.maximumFileMegabytes };
  const found = await Promise.all([
    unfilteredFiles(host, { clone: clone.path, base: from, head }, published),
    searchOutgoing(clone, { head, published }, sought),
  ]);
  return found.flat();
}

/** The secrets and large files in the commits that the remote lacks. A search that cannot be completed throws. */
export function findObjections(handle: RunHandle): Promise<Objection[]> {
  return search(handle).catch((cause: unknown) => {
    if (isTransient(cause)) throw cause;
    throw new CrewError(`the commits could not be searched for secrets, so nothing was pushed: ${explain(cause)}`, {
      cause,
    });
  });
}
