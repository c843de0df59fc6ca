import pMemoize from "p-memoize";
import type { Agent, AgentLaunch, AgentRequest } from "../../domain/agent.ts";
import type { Environment } from "../../domain/host.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import { type Copies, readCopies } from "../../git/outgoing/copies.ts";
import { type Secret, secretsInFile, secretsInVariables } from "../../os/secret-values.ts";
import type { Crew } from "../crew.ts";

const SETTINGS_FILE = /\.(json|toml|ya?ml|env)$/;

function secretsInEnvironment({ config, buildSecrets }: Crew, env: Environment = {}): Secret[] {
  const given = Object.entries(env).filter(([name]) => !/^CREW_(RUN|TICKET)$/.test(name));
  // A shared install was made with the build secrets, perhaps for another run.
  return secretsInVariables({ ...buildSecrets, ...Object.fromEntries(given) }, { declared: config.remote.secretNames });
}

/** In the settings that an agent is given, such as an MCP server's header, and in its command, as in `KEY=x agent`. */
function secretsInLaunch({ files }: AgentLaunch, cmd = ""): Secret[] {
  const assigned = [...cmd.matchAll(/([\w-]+)=["']?([^\s"'$]+)/g)].map(([, name, value]) => [name, value]);
  return [
    ...secretsInVariables(Object.fromEntries(assigned), { namedOnly: true }),
    ...files
      .filter(({ path }) => SETTINGS_FILE.test(path))
      .flatMap(({ content }) =>
        secretsInFile("the agent's settings", Buffer.from(content).toString(), { namedOnly: true }),
      ),
  ];
}

/** The site, noting in `crew.handed` each secret that goes into a run's sandbox or worktree before it is used there. */
export function notingSite(crew: Crew, site: Site): Site {
  const { host, sandbox, worktrees } = site;

  /** `path` is among a run's working files. Those of a second worktree belong to no run. */
  function note(path: string, secrets: Secret[]): void {
    if (secrets.length === 0) return;
    const run = crew.runs.list().runs.find(({ name }) => path.startsWith(`${runPaths(host.stateDir, name).root}/`));
    if (run) crew.handed.add(run.name, secrets);
  }

  async function notingAgent(model: string): Promise<Agent> {
    const agent = await site.agent(model);
    const noted = (request: AgentRequest, launch: AgentLaunch): AgentLaunch => {
      note(request.inputDir, secretsInLaunch(launch, crew.config.models.definitions[model]?.cmd));
      return launch;
    };
    return {
      ...agent,
      launch: async (request) => noted(request, await agent.launch(request)),
      async observe(request): ReturnType<Agent["observe"]> {
        const report = await agent.observe(request);
        const { activity } = report;
        // Masked here, since a rule compares the question with the one that is stored.
        return activity.kind === "asking"
          ? { ...report, activity: { ...activity, question: crew.redact(activity.question) } }
          : report;
      },
      launchHeadless: async (request) => noted(request, await agent.launchHeadless(request)),
    };
  }

  return {
    ...site,
    agent: pMemoize(notingAgent),
    sandbox: {
      ...sandbox,
      wrap(command, policy): ReturnType<typeof sandbox.wrap> {
        const prepared = sandbox.wrap(command, policy);
        note(policy.controlDir, secretsInEnvironment(crew, prepared.command.env));
        return prepared;
      },
    },
    worktrees: {
      ...worktrees,
      async create(worktree, base, ...rest): ReturnType<typeof worktrees.create> {
        // Read beside the copying, so no launch waits. The search reads them again, and fails if it cannot.
        const { copy } = base.settings;
        const read = (): Promise<Copies | undefined> => readCopies(host, worktree.clone, copy).catch(() => undefined);
        const reading = copy.length > 0 ? read() : undefined;
        const created = await worktrees.create(worktree, base, ...rest);
        const copies = await (reading ?? (created.filtered ? read() : undefined));
        if (copies && crew.runs.get(worktree.run)) crew.handed.add(worktree.run, copies.secrets, copies.files);
        return created;
      },
    },
  };
}
