import * as z from "zod";
import { batched } from "../../../os/batch.ts";
import type { LinearClient } from "./client.ts";
import { Refusal } from "./errors.ts";

/** Each `$name` is a variable: a required string, unless `VARIABLE_TYPES` has it. */
export const MUTATIONS = {
  move: "issueUpdate(id:$id,input:{stateId:$stateId})",
  createComment: "commentCreate(input:{id:$id,issueId:$issueId,body:$body})",
  updateComment: "commentUpdate(id:$id,input:{body:$body})",
  deleteComment: "commentDelete(id:$id)",
  link: "attachmentCreate(input:{issueId:$issueId,url:$url,title:$title})",
  createLabel: "issueLabelCreate(input:{id:$id,name:$name,teamId:$teamId})",
  createIssue:
    "issueCreate(input:{id:$id,teamId:$teamId,projectId:$projectId,stateId:$stateId,title:$title,description:$description,labelIds:$labelIds,assigneeId:$assigneeId})",
};

export interface Mutation {
  kind: keyof typeof MUTATIONS;
  values: Record<string, string | string[] | undefined>;
}

/** Resolves to true, or rejects with what went wrong for this mutation alone. */
export type Write = (mutation: Mutation) => Promise<true>;

const outcomes = z.record(z.string(), z.object({ success: z.boolean() }));

const VARIABLE_TYPES: Record<string, string> = {
  "createIssue labelIds": "[String!]",
  "createIssue assigneeId": "String",
  "createLabel teamId": "String",
};

export function mutationDocument(mutations: Mutation[]): { query: string; variables: Record<string, unknown> } {
  const declarations: string[] = [];
  const variables: Record<string, unknown> = {};
  const fields = mutations.map(({ kind, values }, index) => {
    const call = MUTATIONS[kind].replace(/\$(\w+)/g, (_, name: string) => {
      declarations.push(`$${name}${index}:${VARIABLE_TYPES[`${kind} ${name}`] ?? "String!"}`);
      variables[`${name}${index}`] = values[name];
      return `$${name}${index}`;
    });
    return `m${index}:${call}{success}`;
  });
  return { query: `mutation Write(${declarations.join(",")}){${fields.join(" ")}}`, variables };
}

export function batchedWrites(client: LinearClient): Write {
  async function send(mutations: Mutation[]): Promise<(true | Error)[]> {
    const { query, variables } = mutationDocument(mutations);
    try {
      const data = await client.request(query, outcomes, variables);
      return mutations.map(
        ({ kind }, index) => data[`m${index}`]?.success || new Refusal({ message: `${kind} failed` }),
      );
    } catch (error) {
      if (!(error instanceof Refusal) || mutations.length === 1) return mutations.map(() => error as Error);
      // One failure nulls the answers of all, applied or not. Each is safe to repeat, so the rest go again alone.
      const results = mutations.map((mutation, index) => (error.field === `m${index}` ? [error] : send([mutation])));
      return (await Promise.all(results)).flat();
    }
  }
  // Several at once, so that a request that hangs holds up only its own tickets.
  return batched(send, { size: 32, concurrency: 4 });
}
