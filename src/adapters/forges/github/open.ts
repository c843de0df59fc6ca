import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { ForgeRepository, NewPullRequest, PullRequestRef } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { oneLine } from "../../../os/text.ts";
import { accessRemedy, fullName } from "./access.ts";
import { clip, withCrewPart } from "./body.ts";
import { type Answer, ask, type Request, read } from "./gh.ts";

const MAX_TITLE = 256;
/** What a pull request does without where GitHub refuses it. An organisation's fork cannot let maintainers push. */
const OPTIONAL = [
  { field: "draft", refusal: /draft pull requests are not supported/i },
  { field: "maintainerCanModify", refusal: /fork.collab/i },
];

const FIND = `query Find($owner: String!, $name: String!, $branch: String!, $headOwner: String!, $headName: String!) {
  head: repository(owner: $headOwner, name: $headName) { id owner { login } }
  repository(owner: $owner, name: $name) {
    id
    pullRequests(headRefName: $branch, states: [OPEN], first: 100) {
      nodes { id number url body baseRefName headRepository { id } }
    }
    merged: pullRequests(headRefName: $branch, states: [MERGED], first: 100) { nodes { number url headRefOid } }
  }
}`;
const CREATE = `mutation Create($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { number url } }
}`;
const UPDATE = `mutation Update($input: UpdatePullRequestInput!) {
  updatePullRequest(input: $input) { pullRequest { number url } }
}`;

const named = z.object({ number: z.number(), url: z.string() });
const changed = z.object({ pullRequest: named });
const candidate = named.extend({
  id: z.string(),
  body: z.string(),
  baseRefName: z.string(),
  headRepository: z.object({ id: z.string() }).nullable(),
});
const found = z.object({
  repository: z.object({
    id: z.string(),
    pullRequests: z.object({ nodes: z.array(candidate) }),
    merged: z.object({ nodes: z.array(named.extend({ headRefOid: z.string() })) }),
  }),
});
const foundHead = z.object({ head: z.object({ id: z.string(), owner: z.object({ login: z.string() }) }) });
type Found = z.infer<typeof found>["repository"] & z.infer<typeof foundHead>;

export async function open(host: Host, repository: ForgeRepository, request: NewPullRequest): Promise<PullRequestRef> {
  const { owner, name } = repository;
  const { branch, base, commit, head: source = repository } = request;
  if (source.host !== repository.host) {
    throw new CrewError(
      `${branch} was pushed to ${source.host}, so it can have no pull request on ${repository.host}`,
      {
        remedy: `Push to a fork of ${fullName(repository)} on ${repository.host}.`,
      },
    );
  }
  const send = (query: string, variables: Request["variables"]): Promise<Answer> =>
    ask(host, repository.host, { query, variables });

  async function find(): Promise<Found> {
    const answer = await send(FIND, { owner, name, branch, headOwner: source.owner, headName: source.name });
    return {
      ...read(answer, found, `Could not read ${fullName(repository)}`, accessRemedy(repository)).repository,
      ...read(answer, foundHead, `Could not read ${fullName(source)}`, accessRemedy(source)),
    };
  }

  /** Undefined when the branch has no open pull request of its own. */
  async function adopt({ pullRequests, head }: Found): Promise<PullRequestRef | undefined> {
    // Anyone's fork may have a branch of this name. Ids tell them apart even after a rename.
    const own = pullRequests.nodes.filter(({ headRepository }) => headRepository?.id === head.id);
    const existing = own.find(({ baseRefName }) => baseRefName === base) ?? own[0];
    if (existing === undefined) return undefined;
    const body = withCrewPart(existing.body, request.body);
    if (body !== existing.body) {
      const answer = await send(UPDATE, { input: { pullRequestId: existing.id, body } });
      read(answer, z.object({ updatePullRequest: changed }), `Could not update ${existing.url}`);
    }
    return { repository, number: existing.number, url: existing.url };
  }

  const present = await find();
  const landed = present.merged.nodes.find(({ headRefOid }) => headRefOid === commit);
  if (landed !== undefined) return { repository, number: landed.number, url: landed.url };
  const adopted = await adopt(present);
  if (adopted) return adopted;
  if (request.continues) return request.continues;

  const { head } = present;
  const input: Record<string, unknown> = {
    repositoryId: present.id,
    ...(head.id === present.id
      ? { headRefName: branch }
      : { headRefName: `${head.owner.login}:${branch}`, headRepositoryId: head.id }),
    draft: !request.ready,
    baseRefName: base,
    title: clip(oneLine(request.title) || branch, MAX_TITLE),
    body: withCrewPart("", request.body),
  };
  let answer = await send(CREATE, { input });
  for (;;) {
    const refused = OPTIONAL.find(({ field, refusal }) => input[field] !== false && refusal.test(answer.complaint));
    if (refused === undefined) break;
    input[refused.field] = false;
    answer = await send(CREATE, { input });
  }
  const rival = /already exists/i.test(answer.complaint) && (await adopt(await find()));
  if (rival) return rival;
  const failure = `Could not open a pull request for ${branch} in ${fullName(repository)}`;
  const remedy = /not accessible|collaborator|permission/i.test(answer.complaint)
    ? accessRemedy(repository)
    : undefined;
  const { createPullRequest } = read(answer, z.object({ createPullRequest: changed }), failure, remedy);
  return { repository, ...createPullRequest.pullRequest };
}
