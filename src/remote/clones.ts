import { badInput, CrewError } from "../domain/errors.ts";
import type { ExecResult } from "../domain/host.ts";
import { cloneOf } from "../engine/crew.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "../git/script.ts";
import { describeFailure } from "../os/exec.ts";
import type { RunnerContext } from "./context.ts";
import describeClone from "./sh/describe-clone.sh";
import prepareClone from "./sh/prepare-clone.sh";

/** What a runner takes over from the local clone. */
interface Origin {
  url: string;
  name: string;
  email: string;
}

async function originOf(context: RunnerContext, repository: string): Promise<Origin> {
  const { git, remote } = context.crew.config;
  const clone = cloneOf(context.crew, repository);
  const result = await context.local.exec(gitScript(describeClone, { clone, remote: git.remote }));
  const output = outputOf(result, `Could not read ${clone}`);
  const [own = "", name = "", email = ""] = ["url", "name", "email"].map((word) => answers(output, word)[0]);
  if (remote.owner && !repository.includes("/")) {
    return { url: `https://github.com/${remote.owner}/${repository}.git`, name, email };
  }
  // A token in the URL would be written into the runner's clone.
  return { url: own.replace(/^(https?:\/\/)[^/]*@/, "$1"), name, email };
}

/** The hosts that the runner's clones fetch from. */
export async function gitHosts(context: RunnerContext): Promise<string[]> {
  const hosts = context.crew.config.workspace.knownRepositories.map(async (repository) => {
    const { url = "" } = (await originOf(context, repository).catch(() => undefined)) ?? {};
    return URL.canParse(url) && url.includes("://") ? new URL(url).hostname : /^(?:[^/@]+@)?([^/:]+):/.exec(url)?.[1];
  });
  return (await Promise.all(hosts)).flatMap((name) => name || []);
}

function prepare({ crew, host, repoRoot }: RunnerContext, repository: string, origin: Origin): Promise<ExecResult> {
  const inputs = { ...origin, clone: `${repoRoot}/${repository}`, remote: crew.config.git.remote };
  return host.exec(gitScript(prepareClone, inputs), { timeoutMs: LONG_TIMEOUT_MS });
}

/** Where the runner has no git identity of its own, its clone takes the local clone's. */
export async function lendIdentity(context: RunnerContext, repository: string): Promise<void> {
  await prepare(context, repository, { ...(await originOf(context, repository)), url: "" });
}

/** Safe to repeat. */
export async function cloneOnRunner(context: RunnerContext, repository: string): Promise<void> {
  const { host, crew } = context;
  const origin = await originOf(context, repository);
  if (origin.url === "") {
    throw badInput(
      `${cloneOf(context.crew, repository)} has no remote named ${crew.config.git.remote}`,
      "Add it with git remote add, or set git.remote.",
    );
  }
  const result = await prepare(context, repository, origin);
  const failure = `Could not clone ${origin.url} on ${host.name}`;
  if (result.exitCode === 0 || answers(result.stdout, "refused").length > 0) return void outputOf(result, failure);
  throw new CrewError(`${failure}: ${describeFailure(result)}`, {
    remedy: `If it was refused access, the runner needs its own. For GitHub, run \`crew remote setup ${host.name} --github\`.`,
  });
}
