import { createHash } from "node:crypto";
import { requirePass } from "../../domain/check.ts";
import type { Command, PreparedCommand } from "../../domain/host.ts";
import { type Run, worktreeOf } from "../../domain/run.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { GrantRequest, NetworkGrant } from "../../domain/sandbox.ts";
import type { Site } from "../../domain/site.ts";

/** Marks a run's processes. It is derived, so that they can be found even when the record is lost. */
export function processToken(site: Site, run: string): string {
  return `${run}-${createHash("sha256").update(site.host.stateDir).digest("hex").slice(0, 12)}`;
}

const STAND_IN_IDENTITY = {
  GIT_AUTHOR_NAME: "crew",
  GIT_AUTHOR_EMAIL: "crew@localhost",
  GIT_COMMITTER_NAME: "crew",
  GIT_COMMITTER_EMAIL: "crew@localhost",
};

const provenSites = new WeakMap<Site, Promise<void>>();

/** Rejects unless the site has a terminal, and something has really run confined there. A pass is remembered; a failure is not. */
export function requireReady(site: Site): Promise<void> {
  const proof =
    provenSites.get(site) ??
    Promise.all([site.sandbox.check(), site.terminal.list()]).then(([check]) => requirePass([check]));
  provenSites.set(site, proof);
  proof.catch(() => provenSites.delete(site));
  return proof;
}

export function grantRequest(run: Run): GrantRequest {
  return { run: run.name, ticket: run.ticket.identifier, hosts: run.allowedHosts, ports: run.ports };
}

export async function grantNetwork(site: Site, run: Run): Promise<NetworkGrant | undefined> {
  if (!site.sandbox.usesProxy) return undefined;
  return site.egress.grant(grantRequest(run));
}

/** For a sandbox beside the developer agent's, which keeps the run's dev servers. */
export async function outboundNetwork(site: Site, run: Run): Promise<NetworkGrant | undefined> {
  const grant = await grantNetwork(site, run);
  return grant && (site.sandbox.canMount ? { ...grant, ports: undefined } : grant);
}

export interface Confinement {
  network: NetworkGrant | undefined;
  readable?: readonly string[];
  writable?: readonly string[];
  agentCommand?: string;
  /** Less than all of the worktree: its `files` but not its git store, or only to `read` it. */
  worktree?: "files" | "read";
  /** In place of the run's own. */
  home?: string;
  token?: string;
}

/** The command as it runs for this run: in its worktree, in its sandbox, marked as its own. */
export function confine(site: Site, run: Run, command: Command, confinement: Confinement): PreparedCommand {
  const worktree = worktreeOf(run);
  const paths = runPaths(site.host.stateDir, run.name);
  const access = site.worktrees.access(worktree, confinement.worktree === undefined ? "write" : "read");
  const files = confinement.worktree === "files" ? [worktree.path] : [];
  const env = {
    ...(worktree.anonymous && STAND_IN_IDENTITY),
    // Where the git directory is shared, this tells the agent's commits from a person's in the branch's reflog.
    ...(!site.sandbox.canMount && { GIT_REFLOG_ACTION: "crew-agent" }),
    ...command.env,
    CREW_RUN: confinement.token ?? processToken(site, run.name),
    CREW_TICKET: run.ticket.identifier,
    CREW_PORT: String(run.ports.first),
    CREW_PORT_COUNT: String(run.ports.count),
  };
  return site.sandbox.wrap(
    { ...command, cwd: worktree.path, env },
    {
      ...access,
      readable: [...access.readable, paths.input, ...(confinement.readable ?? [])],
      writable: [...access.writable, ...files, ...(confinement.writable ?? [])],
      home: confinement.home ?? paths.home,
      controlDir: paths.control,
      network: confinement.network,
      agentCommand: confinement.agentCommand,
    },
  );
}
