import { CrewError } from "../domain/errors.ts";
import type { Host } from "../domain/host.ts";
import { answers, hostScript, LONG_TIMEOUT_MS, outputOf, sh } from "../git/script.ts";
import { describeFailure } from "../os/exec.ts";
import type { RunnerContext } from "./context.ts";

const DESCRIBE = sh`
need_clone
in_clone remote >/dev/null || need_remote
say "url $(in_clone remote get-url -- "$remote" 2>/dev/null)"
say "name $(git -C "$clone" config user.name)"
say "email $(git -C "$clone" config user.email)"`;

const LEND_IDENTITY = sh`
[ -d "$clone/.git" ] || exit 0
git -C "$clone" config user.name >/dev/null || [ -z "$name" ] || in_clone config user.name "$name"
git -C "$clone" config user.email >/dev/null || [ -z "$email" ] || in_clone config user.email "$email"
exit 0`;

// Made beside its place and moved there, so that a clone that is cut short is never taken for a whole one.
const CLONE = sh`
if [ ! -e "$clone/.git" ]; then
  [ ! -e "$clone" ] || rmdir "$clone" 2>/dev/null ||
    refuse "$clone is on the runner already, and is not a git clone" "Move it away, or change remote.repoRoot."
  draft=$clone.crew-$$
  trap 'rm -rf "$draft" "$clone/\${draft##*/}"' EXIT
  trap 'exit 143' HUP TERM
  mkdir -p "\${clone%/*}" && git clone -q --origin "$remote" -- "$url" "$draft" || exit
  [ -e "$clone" ] || mv "$draft" "$clone" || exit
fi${LEND_IDENTITY}`;

/** What a runner takes over from the local clone. */
interface Origin {
  url: string;
  name: string;
  email: string;
}

export function localClone({ crew }: Pick<RunnerContext, "crew">, repository: string): string {
  return `${crew.config.workspace.projectDir}/${repository}`;
}

async function originOf(context: RunnerContext, repository: string): Promise<Origin> {
  const { git, remote } = context.crew.config;
  const clone = localClone(context, repository);
  const output = outputOf(
    await context.local.exec(hostScript({ clone, remote: git.remote }, DESCRIBE)),
    `Could not read ${clone}`,
  );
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

function runOn(
  host: Host,
  context: RunnerContext,
  repository: string,
  origin: Origin,
  script: string,
): ReturnType<Host["exec"]> {
  const variables = { ...origin, clone: `${context.repoRoot}/${repository}`, remote: context.crew.config.git.remote };
  return host.exec(hostScript(variables, script), { timeoutMs: LONG_TIMEOUT_MS });
}

/** Where the runner has no git identity of its own, its clone takes the local clone's. */
export async function lendIdentity(context: RunnerContext, repository: string): Promise<void> {
  await runOn(context.host, context, repository, await originOf(context, repository), LEND_IDENTITY);
}

/** Safe to repeat. */
export async function cloneOnRunner(context: RunnerContext, repository: string): Promise<void> {
  const { host, crew } = context;
  const origin = await originOf(context, repository);
  if (origin.url === "") {
    throw new CrewError(`${localClone(context, repository)} has no remote named ${crew.config.git.remote}`, {
      kind: "input",
      remedy: "Add it with git remote add, or set git.remote.",
    });
  }
  const result = await runOn(host, context, repository, origin, CLONE);
  const failure = `Could not clone ${origin.url} on ${host.name}`;
  if (result.exitCode === 0 || answers(result.stdout, "refused").length > 0) return void outputOf(result, failure);
  throw new CrewError(`${failure}: ${describeFailure(result)}`, {
    remedy: `If it was refused access, the runner needs its own. For GitHub, run \`crew remote setup ${host.name} --github\`.`,
  });
}
