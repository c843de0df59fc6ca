import type { ExecResult } from "../../domain/host.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { Crew } from "../../engine/crew.ts";
import { processToken, requireReady } from "../../engine/launch/confine.ts";
import { freePortBlock } from "../../engine/launch/ports.ts";
import { fetchBase } from "../../git/fetch-base.ts";
import { answers, hostScript, LONG_TIMEOUT_MS, outputOf, sh } from "../../git/script.ts";
import { endProcesses } from "../../os/processes.ts";
import { shellCommand } from "../../os/shell.ts";

const IS_PUSHED = sh`
case $branch in -* | HEAD) false ;; *) git check-ref-format "refs/heads/$branch" ;; esac ||
  refuse "$branch is not a valid name for a branch" "Give another with --branch."
git -C "$clone" ls-remote --exit-code -- "$remote" "refs/heads/$branch" >/dev/null
case $? in 0) say "pushed yes" ;; 2) ;; *) exit 1 ;; esac`;

// A branch that is there already is only ever moved forward, so nothing that was done on it is lost.
const CHECK_OUT = sh`
cd "$clone" || exit
if git rev-parse -q --verify "refs/heads/$branch" >/dev/null; then
  git switch -q "$branch" && { [ -z "$pushed" ] || git merge -q --ff-only "$commit"; }
else
  git switch -q --no-track -c "$branch" "$commit" && { [ -z "$pushed" ] || git branch -q -u "$remote/$branch"; }
fi`;

/** In the runner's clone, which it makes if need be. Gives the install step of that branch. */
export async function checkOutBranch(
  { config: { git } }: Crew,
  { host, worktrees }: Site,
  repository: string,
  wanted: string | undefined,
): Promise<{ clone: string; branch: string; install: string | undefined }> {
  const base = await worktrees.fetchBase(repository);
  const { clone } = worktrees.locate(repository, "bootstrap");
  const variables = { clone, branch: wanted ?? base.branch, remote: git.remote };
  const failure = `Could not check out ${variables.branch} in ${clone}`;
  const [pushed = ""] = answers(outputOf(await host.exec(hostScript(variables, IS_PUSHED)), failure), "pushed");
  const { commit, settings } = pushed
    ? await fetchBase(host, { ...git, defaultBranch: variables.branch }, clone)
    : base;
  outputOf(
    await host.exec(hostScript({ ...variables, pushed, commit }, CHECK_OUT), { timeoutMs: LONG_TIMEOUT_MS }),
    failure,
  );
  return { ...variables, install: settings.install };
}

/** Confined as a run's install step is. The secrets are only ever in the memory of its processes, which all end. */
export async function installInClone(
  crew: Crew,
  site: Site,
  clone: string,
  install: string,
  secrets: Readonly<Record<string, string>>,
): Promise<ExecResult> {
  const { host, sandbox, egress } = site;
  const { ports, installTimeoutMinutes } = crew.config.orchestrator;
  const run = `bootstrap-${process.pid}`;
  const token = processToken(site, run);
  const paths = runPaths(host.stateDir, run);
  await requireReady(site);
  const taken = crew.runs.list().runs.map((each) => each.ports);
  const request = { run, ticket: "bootstrap", hosts: [], ports: await freePortBlock(ports, taken, run) };
  const network = sandbox.usesProxy ? await egress.grant(request) : undefined;
  try {
    const { command, files } = sandbox.wrap(
      { ...shellCommand(`exec 2>&1\n${install}`), cwd: clone, env: { ...secrets, CREW_RUN: token } },
      {
        readable: [],
        writable: [clone],
        overlays: [],
        protected: [`${clone}/.git`],
        controlDir: paths.control,
        network,
      },
    );
    await host.write(files);
    const result = await host.exec(command, { timeoutMs: installTimeoutMinutes * 60_000 });
    return { ...result, stdout: result.stdout + result.stderr };
  } finally {
    await endProcesses(host, token);
    await Promise.all([network && egress.revoke(run), host.exec({ argv: ["rm", "-rf", paths.root] })]);
  }
}
