import * as z from "zod";
import type { ForgeRepository, NewPullRequest, PullRequestRef } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { oneLine } from "../../../os/text.ts";
import { accessRemedy, fullName } from "./access.ts";
import { clip, withCrewPart } from "./body.ts";
import { type Answer, ask, type Request, read } from "./gh.ts";

const MAX_TITLE = 256;

const FIND = `query Find($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    id
    pullRequests(headRefName: $branch, states: [OPEN], first: 100) {
      nodes { id number url body baseRefName isCrossRepository }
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
  isCrossRepository: z.boolean(),
});
const found = z.object({
  repository: z.object({
    id: z.string(),
    pullRequests: z.object({ nodes: z.array(candidate) }),
    merged: z.object({ nodes: z.array(named.extend({ headRefOid: z.string() })) }),
  }),
});
type Found = z.infer<typeof found>["repository"];

export async function open(host: Host, repository: ForgeRepository, request: NewPullRequest): Promise<PullRequestRef> {
  const { owner, name } = repository;
  const { branch, base, commit } = request;
  const send = (query: string, variables: Request["variables"]): Promise<Answer> =>
    ask(host, repository.host, { query, variables });
  const find = async (): Promise<Found> =>
    read(
      await send(FIND, { owner, name, branch }),
      found,
      `Could not read ${fullName(repository)}`,
      accessRemedy(repository),
    ).repository;

  /** Undefined when the branch has no open pull request of its own. */
  async function adopt({ pullRequests }: Found): Promise<PullRequestRef | undefined> {
    const own = pullRequests.nodes.filter(({ isCrossRepository }) => !isCrossRepository);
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

  const input = {
    repositoryId: present.id,
    headRefName: branch,
    baseRefName: base,
    title: clip(oneLine(request.title) || branch, MAX_TITLE),
    body: withCrewPart("", request.body),
  };
  const create = (draft: boolean): Promise<Answer> => send(CREATE, { input: { ...input, draft } });
  let answer = await create(true);
  if (/draft pull requests are not supported/i.test(answer.complaint)) answer = await create(false);
  const rival = /already exists/i.test(answer.complaint) && (await adopt(await find()));
  if (rival) return rival;
  const failure = `Could not open a pull request for ${branch} in ${fullName(repository)}`;
  const remedy = /not accessible|collaborator|permission/i.test(answer.complaint)
    ? accessRemedy(repository)
    : undefined;
  const { createPullRequest } = read(answer, z.object({ createPullRequest: changed }), failure, remedy);
  return { repository, ...createPullRequest.pullRequest };
}
