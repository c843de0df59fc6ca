import { badInput } from "../../domain/errors.ts";
import type { Command, Environment } from "../../domain/host.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Crew } from "../../engine/crew.ts";
import { fetchBase } from "../../git/fetch-base.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "../../git/script.ts";
import { runInstall } from "../../jobs/install.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { redactor } from "../../os/secrets.ts";
import { isVariableName } from "../../os/shell.ts";
import { TRACKER_SECRETS } from "../../wiring.ts";
import checkOut from "./sh/check-out.sh";
import isPushed from "./sh/is-pushed.sh";

export function chosenSecrets(crew: Crew, { secret, secrets }: { secret?: string[]; secrets: boolean }): Environment {
  if (secret === undefined) return secrets ? crew.buildSecrets : {};
  const refuse = (problem: string, remedy: string): never => {
    throw badInput(problem, remedy);
  };
  const entries = secret.map((name) => {
    // Not quoted, since it may be the secret itself.
    if (!isVariableName(name)) refuse("--secret takes the name of a variable", "Export it, and give its name alone.");
    const isTrackers = TRACKER_SECRETS.some((each) => name.startsWith(each.replace(/_.*/, "_")));
    if (isTrackers) refuse(`${name} never leaves this machine`, "Send build secrets only.");
    return [
      name,
      process.env[name] || refuse(`${crew.redact(name)} is not set`, "Export it, or leave out its --secret."),
    ];
  });
  return Object.fromEntries(entries);
}

export function knownRepository({ config }: Crew, typed: string): string {
  const known = config.workspace.knownRepositories;
  const [match, ...others] = known.includes(typed) ? [typed] : known.filter((each) => each.endsWith(`/${typed}`));
  if (match !== undefined && others.length === 0) return match;
  throw badInput(`${typed} is not one of workspace.knownRepositories`, `Give one of ${known.join(", ")}.`);
}

/** In the runner's clone, which it makes if need be. Gives the install step of that branch. */
export async function checkOutBranch(
  crew: Crew,
  runner: string,
  repository: string,
  wanted: string | undefined,
): Promise<{ clone: string; branch: string; install: string | undefined }> {
  const { git } = crew.config;
  const { host, worktrees } = await crew.site(runner);
  const base = await worktrees.fetchBase(repository);
  const { clone } = worktrees.locate(repository, "bootstrap");
  const inputs = { clone, branch: wanted ?? base.branch, remote: git.remote };
  const run = async (command: Command): Promise<string> =>
    outputOf(
      await host.exec(command, { timeoutMs: LONG_TIMEOUT_MS }),
      `Could not check out ${inputs.branch} in ${clone}`,
    );
  const pushed = answers(await run(gitScript(isPushed, inputs)), "pushed").length > 0;
  const { commit, settings } = pushed ? await fetchBase(host, { ...git, defaultBranch: inputs.branch }, clone) : base;
  await run(gitScript(checkOut, { ...inputs, pushed, commit }));
  return { ...inputs, install: settings.install };
}

/** Confined as a run's install step is. Gives its output, with the secrets masked, and how it failed if it did. */
export async function installInClone(
  crew: Crew,
  runner: string,
  { clone, command, secrets }: { clone: string; command: string; secrets: Environment },
): Promise<{ output: string; failure: string | undefined }> {
  const site = await crew.site(runner);
  const { ports, installTimeoutMinutes: timeoutMinutes } = crew.config.orchestrator;
  const run = `bootstrap-${process.pid}`;
  const { root, control } = runPaths(site.host.stateDir, run);
  const owner = { run, ticket: "bootstrap", hosts: [], ports: await freePortBlock(ports, crew.runs.list().runs, run) };
  const access = { readable: [], writable: [clone], overlays: [], protected: [`${clone}/.git`] };
  const { exitCode, words, output } = await runInstall(
    { site, owner, path: clone, control, access: () => access },
    { command, secrets, timeoutMinutes },
  ).finally(() => site.host.exec({ argv: ["rm", "-rf", root] }));
  const how =
    words === "it timed out" ? "took over orchestrator.installTimeoutMinutes" : `exited with code ${exitCode}`;
  const failure = exitCode === undefined ? "was cut short" : how;
  return {
    output: crew.redact(redactor(Object.values(secrets))(output)),
    failure: exitCode === 0 ? undefined : failure,
  };
}
