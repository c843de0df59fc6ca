import type { ForgeRepository, PullRequestRef } from "../../src/domain/forge.ts";
import { type FakeGithub, startFakeGithub } from "../support/fake-github.ts";
import { type Machine, writeFile } from "../support/machine.ts";
import type { Repository } from "../support/repository.ts";

/** A forge's server as the contract suite needs it: what people and CI do there, and what it then holds. */
export interface ForgeServer {
  /** Of the repository that it serves. */
  remoteUrl: string;
  pullRequests(): Promise<{ title: string; body: string; isDraft: boolean }[]>;
  editBody(ref: PullRequestRef, body: string): Promise<unknown>;
  /** A new attempt of the check, on the pull request's head. */
  setCheck(ref: PullRequestRef, check: { name: string; passed: boolean; log?: string }): Promise<unknown>;
  /** Starts a thread on line 1 of README.md. */
  comment(ref: PullRequestRef, text: string, options?: { stranger?: boolean; resolved?: boolean }): Promise<unknown>;
  close(ref: PullRequestRef): Promise<unknown>;
  merge(ref: PullRequestRef): Promise<unknown>;
  makeReadOnly(repository: ForgeRepository): Promise<unknown>;
  stop(): Promise<unknown>;
}

async function github(machine: Machine, repository: Repository): Promise<ForgeServer> {
  const server: FakeGithub = await startFakeGithub(machine);
  const served = await server.serve(repository);
  const find = ({ number }: PullRequestRef) => server.pullRequests[number - 1];
  return {
    remoteUrl: `git@github.com:${repository.name}.git`,
    pullRequests: async () => server.pullRequests,
    editBody: async (ref, body) => Object.assign(find(ref), { body }),
    setCheck: (ref, { name, passed, log }) =>
      server.setCheck(find(ref), { name, log, conclusion: passed ? "SUCCESS" : "FAILURE" }),
    async comment(ref, body, { stranger, resolved } = {}) {
      const thread = server.addThread(find(ref), { body, association: stranger ? "NONE" : "MEMBER" });
      if (resolved) server.resolveThread(thread);
    },
    close: (ref) => server.closePullRequest(find(ref)),
    merge: (ref) => server.merge(find(ref)),
    makeReadOnly: async () => Object.assign(served, { permission: "READ" }),
    stop: server.close,
  };
}

/** A forge joins the contract suite with one entry, which serves the repository and logs the machine in. */
export const FORGE_SERVERS = { github };

/** Commits the text as README.md and pushes it to the branch `work`. Gives the commit. */
export async function pushWork(machine: Machine, { clone }: Repository, text: string) {
  writeFile(`${clone}/README.md`, text);
  await machine.git(clone, "commit", "-qam", text);
  await machine.git(clone, "push", "-q", "origin", "HEAD:work");
  return machine.git(clone, "rev-parse", "HEAD");
}
