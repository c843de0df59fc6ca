/**
 * GitHub for the real `gh`, on a unix socket. Queries run against GitHub's published schema, so an invalid one fails.
 * Heads and conflicts are read from the bare remote by real git.
 *
 *   const github = await startFakeGithub(machine);   // sets GH_CONFIG_DIR and GH_TOKEN; closes with the machine
 *   const served = await github.serve(repository);   // change its fields at will: see `Served`
 *   const fork = await github.fork(repository, "me/shop", "mine");   // a served copy, as the clone's remote `mine`
 *
 * After `serve`, `git config remote.origin.url` is https://github.com/<name>.git, while `git remote get-url`, fetch
 * and push follow an `insteadOf` to the bare remote.
 *
 *   pullRequests                  live objects: number, url, title, body, isDraft, headRefName, baseRefName, state
 *   await openPullRequest(repository, { headRefName, baseRefName?, title?, body?, isDraft?, fork? })
 *   await setCheck(pr, { name, conclusion, log?, commit?, summary?, workflow?, status?, onRerun? })   each call is a new attempt
 *   addThread(pr, { body, path?, line?, author?, association?, bot?, state? })              a MEMBER unless given
 *   addComment(pr, { body, ... }), addReply(thread, { body, ... }), resolveThread(thread)
 *   addReview(pr, { body, state?, ... })                                                    CHANGES_REQUESTED unless given
 *   await merge(pr, { squash?, deleteBranch? })      really merges, and gives the base's new commit
 *   await closePullRequest(pr)
 *   requests                      { operation, path, query, variables }: Find, Create, Update, Follow, More, Access, Log,
 *                                 Look, Reply, Ready, Rerun, Permission, Labels, Reviewers
 *   fail(fault, { operation?, times? })              the next matching request, unless `times` says more
 *   before(operation, action)     runs once, just before that operation is answered
 *   await close()
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execute } from "./fake-github/graph.ts";
import { route } from "./fake-github/rest.ts";
import { createState, type Served } from "./fake-github/state.ts";
import { type Machine, writeFile } from "./machine.ts";
import type { Repository } from "./repository.ts";

const TOKEN = "dummy-github-token";

/** `drop` hangs up at once; `drop-reply` does what was asked and then hangs up. */
export type Fault = "rate-limit" | "secondary-rate-limit" | "server-error" | "drop" | "drop-reply";

interface Request {
  operation: string;
  path: string;
  query: string;
  variables: Record<string, unknown>;
}

/** As Actions stores it: a byte-order mark, a timestamp on each line, and the clean-up after the job. */
function storedLog(log: string) {
  const lines = [...log.trimEnd().split("\n"), "Post job cleanup.", "Cleaning up orphan processes"];
  return `\ufeff${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join("")}`;
}

export async function startFakeGithub(machine: Machine) {
  const state = createState(machine);
  const requests: Request[] = [];
  const faults: { fault: Fault; operation?: string; times: number }[] = [];
  const hooks = new Map<string, () => unknown>();
  const resetAt = (Math.floor(Date.now() / 1000) + 1800) * 1000;

  async function answer(incoming: IncomingMessage, response: ServerResponse) {
    const path = incoming.url ?? "";
    // Read first, or gh may still be writing when a refusal closes the connection.
    const input = JSON.parse((await text(incoming)) || "{}");
    const send = (status: number, body: unknown, headers: Record<string, string> = {}) =>
      response
        .writeHead(status, {
          "content-type": "application/json; charset=utf-8",
          "x-ratelimit-limit": "5000",
          "x-ratelimit-remaining": "4000",
          "x-ratelimit-reset": String(resetAt / 1000),
          ...headers,
        })
        .end(JSON.stringify(body));
    const logAt = (pattern: RegExp) => state.checks.find(({ id }) => id === Number(pattern.exec(path)?.[1]))?.log;

    const stored = logAt(/^\/stored-logs\/(\d+)$/);
    if (stored !== undefined) return response.writeHead(200, { "content-type": "text/plain" }).end(storedLog(stored));
    if (incoming.headers.authorization !== `token ${TOKEN}`) return send(401, { message: "Bad credentials" });

    const isGraph = path.endsWith("/graphql");
    const { query = "", variables = {} } = input as Partial<Request>;
    const routed = route(state, incoming.method ?? "", path);
    const operation = isGraph ? (/^\s*(?:query|mutation) (\w+)/.exec(query)?.[1] ?? "") : (routed?.operation ?? "Log");
    requests.push({ operation, path, query, variables });
    const hook = hooks.get(operation);
    hooks.delete(operation);
    await hook?.();

    const due = faults.find((each) => each.times > 0 && (each.operation ?? operation) === operation);
    if (due !== undefined) due.times--;
    switch (due?.fault) {
      case "rate-limit": {
        const message = "API rate limit exceeded for user ID 1.";
        const body = isGraph ? { errors: [{ type: "RATE_LIMITED", message }] } : { message };
        return send(isGraph ? 200 : 403, body, { "x-ratelimit-remaining": "0" });
      }
      case "secondary-rate-limit":
        return send(403, { message: "You have exceeded a secondary rate limit." }, { "retry-after": "90" });
      case "server-error":
        return response.writeHead(502, { "content-type": "text/html" }).end("<h1>Bad gateway</h1>");
      case "drop-reply":
        if (isGraph) await execute(state, query, variables);
        routed?.answer(input);
        return response.destroy();
      case "drop":
        return response.destroy();
    }
    if (isGraph) return send(200, await execute(state, query, variables));
    if (routed) return send(...routed.answer(input));
    const job = /\/actions\/jobs\/(\d+)\/logs$/;
    if (logAt(job) === undefined) return send(404, { message: "Not Found" });
    // gh sends every request to the socket, whichever server it names.
    return response.writeHead(302, { location: `https://logs.invalid/stored-logs/${job.exec(path)?.[1]}` }).end();
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => response.writeHead(500).end(String(error)));
  });
  const socket = join(machine.root, "github.sock");
  await once(server.listen(socket), "listening");
  machine.env.GH_CONFIG_DIR = join(machine.root, "gh");
  machine.env.GH_TOKEN = TOKEN;
  writeFile(join(machine.env.GH_CONFIG_DIR, "config.yml"), `version: "1"\nhttp_unix_socket: ${socket}\n`);

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  machine.onDispose(close);

  return {
    ...state.actions,
    requests,
    /** When a `rate-limit` fault says that the limit ends, in epoch milliseconds. */
    resetAt,
    close,
    async serve({ name, remote, clone }: Repository) {
      const url = `https://github.com/${name}.git`;
      for (const scope of ["--local", "--global"]) {
        await machine.git(clone, "config", scope, `url.file://${remote}.insteadOf`, url);
      }
      await machine.git(clone, "config", "remote.origin.url", url);
      const served: Served = { name, remote, permission: "WRITE", drafts: true, archived: false };
      state.repositories.push(served);
      return served;
    },
    async fork(upstream: Repository, name: string, remoteName: string) {
      const [url, remote] = [`https://github.com/${name}.git`, join(machine.root, "forks", `${name}.git`)];
      await machine.git(upstream.clone, "clone", "-q", "--bare", upstream.remote, remote);
      for (const scope of ["--local", "--global"]) {
        await machine.git(upstream.clone, "config", scope, `url.file://${remote}.insteadOf`, url);
      }
      await machine.git(upstream.clone, "config", `remote.${remoteName}.url`, url);
      const refs = `+refs/heads/*:refs/remotes/${remoteName}/*`;
      await machine.git(upstream.clone, "config", `remote.${remoteName}.fetch`, refs);
      const parent = state.served(upstream.name);
      const served: Served = { name, remote, parent, permission: "ADMIN", drafts: true, archived: false };
      state.repositories.push(served);
      return served;
    },
    fail(fault: Fault, { operation, times = 1 }: { operation?: string; times?: number } = {}) {
      faults.push({ fault, operation, times });
    },
    before(operation: string, action: () => unknown) {
      hooks.set(operation, action);
    },
  };
}

export type FakeGithub = Awaited<ReturnType<typeof startFakeGithub>>;
