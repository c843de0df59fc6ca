import { localHost } from "../adapters/hosts/local.ts";
import { openSandbox } from "../adapters/sandboxes/registry.ts";
import { loadConfig } from "../config/load.ts";
import type { Crew } from "../engine/crew.ts";
import type { Check } from "../model/check.ts";
import { CrewError } from "../model/errors.ts";
import { LOCAL_HOST } from "../model/host.ts";
import { openCrew } from "./crew.ts";
import { openLocalSite } from "./site.ts";

function failure(name: string, error: unknown): Check {
  const detail = error instanceof Error ? error.message : String(error);
  const remedy = (error instanceof CrewError && error.remedy) || "Mend that, then run `crew doctor` again.";
  return { name, result: "fail", detail, remedy };
}

/** One part that cannot even be opened is one failure, and the other parts are still tried. */
function trying(name: string, check: () => Promise<Check | Check[]>): Promise<Check | Check[]> {
  return check().catch((error: unknown) => failure(name, error));
}

function recordChecks(crew: Crew): Check[] {
  return crew.runs.list().damaged.map(({ name, problem }) => ({
    name: "run records",
    result: "fail",
    detail: problem,
    remedy: `\`crew cleanup ${name}\` saves its work and clears it.`,
  }));
}

export async function crewChecks(crew: Crew): Promise<Check[]> {
  const { config } = crew;
  // A terminal that is missing must not hide what else is wrong.
  const site = await openLocalSite(localHost(), { ...config, workspaceKind: "auto" }, process.env);
  const agentChecks = async (model: string): Promise<Check[]> =>
    (await (await site.agent(model)).check()).map((check) => {
      const named = { ...check, name: `model ${model}` };
      const builtIn = config.models.definitions[model]?.cmd === model && model !== config.models.default;
      // Few people install both of the models that come defined.
      return named.result === "fail" && builtIn ? { ...named, result: "warn" } : named;
    });
  const checks = await Promise.all([
    trying("tracker", async () => (await crew.tracker()).check()),
    ...config.workspace.knownRepositories.map((name) => trying(name, () => site.worktrees.check(name))),
    trying("terminal", async () => (await crew.site(LOCAL_HOST)).terminal.check()),
    trying("sandbox", () => site.sandbox.check()),
    site.sandbox.usesProxy ? trying("network", () => site.egress.check()) : [],
    ...Object.keys(config.models.definitions).map((model) => trying(`model ${model}`, () => agentChecks(model))),
    trying("usage", () => crew.meter.check()),
  ]);
  return [...checks.flat(), ...recordChecks(crew)];
}

/** Everything that `crew doctor` tries. */
export async function allChecks(): Promise<Check[]> {
  const loaded = await loadConfig().catch((error: unknown) => failure("config", error));
  if ("result" in loaded) {
    const sandbox = await openSandbox(
      localHost(),
      { kind: "auto", readable: [], writable: [], env: [], allowHosts: [] },
      [],
    );
    return [loaded, await sandbox.check()];
  }
  const crew = openCrew(loaded.config, { logToFile: false, print: () => {} });
  return [
    { name: "config", result: "pass", detail: loaded.path },
    ...[await trying("terminal", () => crewChecks(crew))].flat(),
  ];
}
