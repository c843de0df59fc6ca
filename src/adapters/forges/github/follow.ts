import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { PullRequest, PullRequestRef } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { repositoryField } from "./access.ts";
import { readChecks } from "./checks.ts";
import { type Placed, standingReviews, type Trust, trustedComments } from "./comments.ts";
import { type Answer, ask, type Request, read } from "./gh.ts";
import type { HasAccess } from "./people.ts";
import {
  COMMENTS,
  CONTEXTS,
  CONVERSATION,
  FOLLOWED,
  type Followed,
  followed,
  type List,
  type Page,
  REVIEWS,
  select,
  THREADS,
} from "./shapes.ts";

/** Well within the limit on nodes; the nearer limit is the ten seconds that GitHub gives a query. */
const PER_QUERY = 100;
const STATES = { OPEN: "open", MERGED: "merged", CLOSED: "closed" } as const;
const entry = z.object({ pullRequest: followed });

export type Ask = (request: Request) => Promise<Answer>;

/** The whole of a list, of which `first` is the page that has been read already. */
export async function whole<T>(send: Ask, list: List<T>, id: string, first?: Page<T>): Promise<(T | null)[]> {
  const nodes = [...(first?.nodes ?? [])];
  for (let after = first ? first.next : null; after !== undefined; ) {
    const query = `query More($id: ID!, $after: String) {
      node(id: $id) { ... on ${list.parentType} { page: ${select(list, "first: 100 after: $after")} } }
    }`;
    const answer = await send({ query, variables: { id, after } });
    const shape = z.object({ node: z.object({ page: list.shape }) });
    const { page }: { page: Page<T> } = read(answer, shape, `Could not read a pull request's ${list.field}`).node;
    nodes.push(...page.nodes);
    after = page.next;
  }
  return nodes;
}

async function remarksOn(send: Ask, found: Followed): Promise<Placed[]> {
  const readable = async <T>(list: List<T>, id: string, first: Page<T>): Promise<T[]> =>
    (await whole(send, list, id, first)).filter((node) => node !== null);
  const reviews = standingReviews(await readable(REVIEWS, found.id, found.reviews));
  const conversation = await readable(CONVERSATION, found.id, found.comments);
  const all: Placed[] = [...reviews, ...conversation].map((remark) => ({ remark }));
  for (const thread of await readable(THREADS, found.id, found.reviewThreads)) {
    if (thread.isResolved) continue;
    all.push(...(await readable(COMMENTS, thread.id, thread.comments)).map((remark) => ({ remark, thread })));
  }
  return all;
}

async function checksOn(send: Ask, found: Followed, hidden: boolean): Promise<ReturnType<typeof readChecks>> {
  const { nodes } = found.commits;
  const commit = nodes.find((node) => node?.commit.oid === found.headRefOid)?.commit;
  // Just after a push, the list of commits may still end at the old head.
  if (commit === undefined) return { ci: nodes.includes(null) ? "unknown" : "pending", failingChecks: [] };
  const rollup = commit.statusCheckRollup;
  const contexts = rollup ? await whole(send, CONTEXTS, rollup.id, rollup.contexts) : [];
  const suites = commit.checkSuites?.nodes ?? [null];
  // Suites that are hidden matter only where no check shows, as there is then no telling whether any are to come.
  const isBlind = hidden || (contexts.length === 0 && suites.includes(null));
  return readChecks(
    isBlind ? [...contexts, null] : contexts,
    suites.filter((suite) => suite !== null),
  );
}

async function complete(send: Ask, found: Followed, trust: Trust, checksHidden: boolean): Promise<PullRequest> {
  const state = STATES[found.state];
  const facts = { state, head: found.headRefOid, draft: found.isDraft };
  if (state !== "open") {
    return { ...facts, conflicting: false, ci: "unknown", failingChecks: [], comments: [], unheard: [] };
  }
  return {
    ...facts,
    conflicting: found.mergeable === "CONFLICTING",
    ...(await checksOn(send, found, checksHidden)),
    ...(await trustedComments(await remarksOn(send, found), trust)),
  };
}

/** Whether a part of the checks under the query's field `alias` was kept from this token. */
function hidesChecks({ refused }: Answer, alias: string): boolean {
  return refused.some((path) => path[0] === alias && path.includes("statusCheckRollup"));
}

function followRequest(refs: readonly PullRequestRef[]): Request {
  const fields = refs.map(
    ({ repository, number }, at) =>
      `p${at}: ${repositoryField(repository)} { pullRequest(number: ${number}) { ...Followed } }`,
  );
  return { query: `query Follow {\n${fields.join("\n")}\n}\n${FOLLOWED}`, variables: {} };
}

export async function follow(
  host: Host,
  refs: readonly PullRequestRef[],
  { trustedBots, hasAccess }: { trustedBots: readonly string[]; hasAccess: HasAccess },
): Promise<Map<string, PullRequest>> {
  const pullRequests = new Map<string, PullRequest>();
  // Once the server is down or limiting, it is asked no more, but what it has already said still counts.
  let outage: unknown;
  const send: Ask = (request) =>
    outage === undefined ? ask(host, refs[0]?.repository.host ?? "", request) : Promise.reject(outage);
  for (let start = 0; start < refs.length; start += PER_QUERY) {
    const chunk = refs.slice(start, start + PER_QUERY);
    const answer = await send(followRequest(chunk)).catch((error: unknown) => {
      outage = error;
    });
    for (const [at, { url, repository }] of chunk.entries()) {
      const found = entry.safeParse(answer?.data[`p${at}`]).data?.pullRequest;
      if (!answer || found === undefined) continue;
      const trust: Trust = {
        bots: trustedBots,
        hasAccess: (login) => hasAccess(repository, found.repository.isPrivate, login),
      };
      try {
        pullRequests.set(url, await complete(send, found, trust, hidesChecks(answer, `p${at}`)));
      } catch (error) {
        if (!(error instanceof CrewError && error.kind === "failed")) outage = error;
      }
    }
  }
  if (outage !== undefined && pullRequests.size === 0) throw outage;
  return pullRequests;
}
