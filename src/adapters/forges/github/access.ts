import * as z from "zod";
import type { Check } from "../../../domain/check.ts";
import { CrewError } from "../../../domain/errors.ts";
import type { ForgeRepository, ForgeTarget } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { groupBy } from "../../../os/group.ts";
import { type Answer, ask, INSTALL_REMEDY, read } from "./gh.ts";
import { CONTEXTS, select } from "./shapes.ts";

const WRITERS = new Set(["ADMIN", "MAINTAIN", "WRITE"]);
const access = z.object({ viewerPermission: z.string().nullable(), isArchived: z.boolean() });

/** The checks of the default branch and of the last few pull requests, asked for as following asks for them. */
const SAMPLED = `fragment Sampled on Repository {
  defaultBranchRef { target { ...Checked } }
  pullRequests(last: 5) { nodes { commits(last: 1) { nodes { commit { ...Checked } } } } }
}
fragment Checked on Commit { statusCheckRollup { ${select(CONTEXTS, "first: 10")} } }`;

export function fullName({ owner, name }: ForgeRepository): string {
  return `${owner}/${name}`;
}

export function accessRemedy(repository: ForgeRepository): string {
  return `Get write access to ${fullName(repository)}, or run \`gh auth login --hostname ${repository.host}\` with an account that has it.`;
}

/** A field of a query. A JSON string is also a GraphQL string. */
export function repositoryField({ owner, name }: ForgeRepository): string {
  return `repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)})`;
}

/** A repository, and what crew does there. */
interface Use extends ForgeRepository {
  pushes: boolean;
  opens: boolean;
}

function usesOf(targets: readonly ForgeTarget[]): Use[] {
  const all = targets.flatMap(({ head, ...repository }) => [
    { ...repository, pushes: false, opens: true },
    { ...(head ?? repository), pushes: true, opens: false },
  ]);
  return [...groupBy(all, (each) => `${each.host}/${fullName(each)}`).values()].map((same) => ({
    ...same[0],
    pushes: same.some(({ pushes }) => pushes),
    opens: same.some(({ opens }) => opens),
  }));
}

function checkRepository(repository: Use, found: unknown): Check {
  const name = `${repository.host}/${fullName(repository)}`;
  const remedy = accessRemedy(repository);
  const { data } = access.safeParse(found);
  if (data === undefined) return { name, result: "fail", detail: "not found, or hidden from this login", remedy };
  if (data.isArchived) return { name, result: "fail", detail: "archived", remedy: "Unarchive it in its settings." };
  if (!repository.pushes) return { name, result: "pass", detail: "takes pull requests from your fork" };
  // GitHub names no permission for an app's token.
  if (data.viewerPermission === null) return { name, result: "warn", detail: "write access is unknown", remedy };
  if (!WRITERS.has(data.viewerPermission)) return { name, result: "fail", detail: "read-only for this login", remedy };
  return { name, result: "pass", detail: "writable" };
}

function checkChecks(repository: Use, answer: Answer, alias: string): Check[] {
  const name = `${repository.host}/${fullName(repository)} checks`;
  if (!repository.opens || !answer.data[alias]) return [];
  if (answer.refused.some(([field]) => field === alias)) {
    const remedy = `A fine-grained token cannot read them. Run \`gh auth login --hostname ${repository.host}\`, or use a classic token with the repo scope.`;
    return [{ name, result: "warn", detail: "hidden from this login, so crew cannot tell when one fails", remedy }];
  }
  const isTried = JSON.stringify(answer.data[alias]).includes('"contexts"');
  return [{ name, result: "pass", detail: isTried ? "readable" : "none has run lately, so none could be read" }];
}

async function checkServer(host: Host, server: string, repositories: Use[]): Promise<Check[]> {
  const name = `${server} login`;
  const fields = repositories.map(
    (each, at) => `r${at}: ${repositoryField(each)} { viewerPermission isArchived ...Sampled }`,
  );
  let answer: Answer;
  let login: string;
  try {
    answer = await ask(host, server, {
      query: `query Access { viewer { login } ${fields.join(" ")} }\n${SAMPLED}`,
      variables: {},
    });
    login = read(answer, z.object({ viewer: z.object({ login: z.string() }) }), "Could not read the login").viewer
      .login;
  } catch (error) {
    if (!(error instanceof CrewError)) throw error;
    const remedy = error.remedy ?? `See what \`gh auth status --hostname ${server}\` says, and try again later.`;
    return [{ name, result: error.kind === "failed" ? "fail" : "warn", detail: error.message, remedy }];
  }
  return [
    { name, result: "pass", detail: `logged in as ${login}` },
    ...repositories.flatMap((each, at) => [
      checkRepository(each, answer.data[`r${at}`]),
      ...checkChecks(each, answer, `r${at}`),
    ]),
  ];
}

export async function checkAccess(host: Host, repositories: readonly ForgeTarget[], offline = false): Promise<Check[]> {
  if (repositories.length === 0) return [];
  const version = await host.exec({ argv: ["gh", "--version"] });
  if (version.exitCode !== 0) {
    const detail = version.exitCode === 127 ? "not installed" : describeFailure(version);
    return [{ name: "gh", result: "fail", detail, remedy: INSTALL_REMEDY }];
  }
  if (offline) return [{ name: "gh", result: "pass", detail: "installed" }];
  const servers = [...groupBy(usesOf(repositories), (each) => each.host)].map(([server, list]) =>
    checkServer(host, server, list),
  );
  return [
    { name: "gh", result: "pass", detail: version.stdout.split("\n")[0] ?? "" },
    ...(await Promise.all(servers)).flat(),
  ];
}
