import * as z from "zod";
import type { ForgeRepository, NewPullRequest, PullRequestRef } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { oneLine } from "../../../os/text.ts";
import { accessRemedy, fullName } from "./access.ts";
import { clip, withCrewPart } from "./body.ts";
import { type Answer, ask, read } from "./gh.ts";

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
type Candidate = z.infer<typeof candidate>;

async function find(
  host: Host,
  repository: ForgeRepository,
  { branch, base, commit }: NewPullRequest,
): Promise<{ repositoryId: string; existing: Candidate | undefined; landed: z.infer<typeof named> | undefined }> {
  const { owner, name } = repository;
  const answer = await ask(host, repository.host, { query: FIND, variables: { owner, name, branch } });
  const failure = `Could not read ${fullName(repository)}`;
  const { id, pullRequests, merged } = read(answer, found, failure, accessRemedy(repository)).repository;
  const own = pullRequests.nodes.filter(({ isCrossRepository }) => !isCrossRepository);
  const landed = merged.nodes.find(({ headRefOid }) => headRefOid === commit);
  return { repositoryId: id, landed, existing: own.find(({ baseRefName }) => baseRefName === base) ?? own[0] };
}

async function adopt(
  host: Host,
  repository: ForgeRepository,
  existing: Candidate,
  text: string,
): Promise<PullRequestRef> {
  const body = withCrewPart(existing.body, text);
  if (body !== existing.body) {
    const input = { pullRequestId: existing.id, body };
    const answer = await ask(host, repository.host, { query: UPDATE, variables: { input } });
    read(answer, z.object({ updatePullRequest: changed }), `Could not update ${existing.url}`);
  }
  return { repository, number: existing.number, url: existing.url };
}

export async function open(host: Host, repository: ForgeRepository, request: NewPullRequest): Promise<PullRequestRef> {
  const { repositoryId, existing, landed } = await find(host, repository, request);
  if (landed !== undefined) return { repository, number: landed.number, url: landed.url };
  if (existing !== undefined) return adopt(host, repository, existing, request.body);

  const input = {
    repositoryId,
    headRefName: request.branch,
    baseRefName: request.base,
    title: clip(oneLine(request.title) || request.branch, MAX_TITLE),
    body: withCrewPart("", request.body),
  };
  const create = (draft: boolean): Promise<Answer> =>
    ask(host, repository.host, { query: CREATE, variables: { input: { ...input, draft } } });
  let answer = await create(true);
  if (/draft pull requests are not supported/i.test(answer.complaint)) answer = await create(false);
  if (/already exists/i.test(answer.complaint)) {
    const { existing: rival } = await find(host, repository, request);
    if (rival !== undefined) return adopt(host, repository, rival, request.body);
  }
  const failure = `Could not open a pull request for ${request.branch} in ${fullName(repository)}`;
  const remedy = /not accessible|collaborator|permission/i.test(answer.complaint)
    ? accessRemedy(repository)
    : undefined;
  const { createPullRequest } = read(answer, z.object({ createPullRequest: changed }), failure, remedy);
  return { repository, ...createPullRequest.pullRequest };
}
