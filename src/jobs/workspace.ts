import { createHash } from "node:crypto";
import pMemoize from "p-memoize";
import type { AgentPlace, Role } from "../domain/agent.ts";
import { requirePass } from "../domain/check.ts";
import type { Services } from "../domain/checkout.ts";
import type { Command, Environment, PreparedCommand } from "../domain/host.ts";
import { type Run, worktreeOf } from "../domain/run.ts";
import { agentPlace, runPaths } from "../domain/run-paths.ts";
import type { GrantRequest, NetworkGrant, PathAccess } from "../domain/sandbox.ts";
import type { Site } from "../domain/site.ts";
import type { Worktree } from "../domain/worktree.ts";
import { CACHE_MOUNT, cacheEnvironment } from "./installs/caches.ts";
import { hasOwnCaches, type Sharing, sharedInstall } from "./installs/shared-install.ts";
import { withServices } from "./services.ts";

/** A folder in which commands run confined: a run's checkout, a temporary one, or a runner's clone. */
export interface Workspace {
  site: Site;
  /** Whose it is. `owner.run` names its processes and its way to the network. */
  owner: GrantRequest;
  path: string;
  /** Kept between commands. Without one, each gets a throw-away. */
  home?: string;
  /** Out of the sandbox's reach. */
  control: string;
  access(mode: "write" | "read"): PathAccess;
  env?: Environment;
  services?: Services;
  /** Where sandboxes share a network, an agent that is open has the fixed ports of those. */
  isAgentOpen?: boolean;
  /** For a worktree of a base with an install step. */
  sharing?: Sharing & { worktree: Worktree };
}

export interface Confinement {
  network?: NetworkGrant;
  readable?: readonly string[];
  writable?: readonly string[];
  agentCommand?: string;
  /** Less than all of the worktree: its `files` but not its git store, or only to `read` it. */
  worktree?: "files" | "read";
  /** In place of the workspace's own. */
  home?: string;
  token?: string;
  /** Starts the workspace's services first. */
  services?: "needed" | "optional";
  /** The command is the install step, and this is its text. */
  installs?: string;
  /** A folder to show in place of the workspace. */
  shown?: string;
}

const STAND_IN_IDENTITY = {
  GIT_AUTHOR_NAME: "crew",
  GIT_AUTHOR_EMAIL: "crew@localhost",
  GIT_COMMITTER_NAME: "crew",
  GIT_COMMITTER_EMAIL: "crew@localhost",
};

/** Marks a run's processes. It is derived, so that they can be found even when the record is lost. */
export function processToken(site: Site, run: string): string {
  return `${run}-${createHash("sha256").update(site.host.stateDir).digest("hex").slice(0, 12)}`;
}

/** Rejects unless the site has a terminal, and something has really run confined there. Only a pass is remembered. */
export const requireReady = pMemoize(
  async (site: Site): Promise<void> => {
    const [check] = await Promise.all([site.sandbox.check(), site.terminal.list()]);
    requirePass([check]);
  },
  { cache: new WeakMap<Site, void>() },
);

/** Where the agent that has this role in the run works and keeps its files. */
export function placeOf({ host }: Site, run: Run, role: Role = "developer"): AgentPlace {
  return agentPlace(runPaths(host.stateDir, run.name), role, worktreeOf(run).path);
}

export function inWorktree(site: Site, worktree: Worktree, owner: GrantRequest, sharing?: Sharing): Workspace {
  const { home, control, input, layers } = runPaths(site.host.stateDir, worktree.run);
  const install = sharing?.base.settings.install;
  const { canMount } = site.sandbox;
  // A sandbox that cannot mount has the user's HOME, whose caches it may not write, so there even `npx` needs others.
  const hasCache = hasOwnCaches(site) && (install !== undefined || !canMount);
  const cache = canMount ? CACHE_MOUNT : install === undefined ? `${home}/caches` : `${layers}/cache/upper`;
  const env = {
    ...(hasCache && cacheEnvironment(cache, install ?? "", sharing?.config.sandbox.env ?? [])),
    ...(worktree.anonymous && STAND_IN_IDENTITY),
    // Where the git directory is shared, this tells the agent's commits from a person's in the branch's reflog.
    ...(!site.sandbox.canMount && { GIT_REFLOG_ACTION: "crew-agent" }),
    CREW_TICKET: owner.ticket,
  };
  const access: Workspace["access"] = (mode) => {
    const paths = site.worktrees.access(worktree, mode);
    const writable = hasCache && !canMount ? [...paths.writable, cache] : paths.writable;
    return { ...paths, readable: [...paths.readable, input], writable };
  };
  return {
    site,
    owner,
    path: worktree.path,
    home,
    control,
    access,
    env,
    sharing: sharing && install !== undefined ? { ...sharing, worktree } : undefined,
  };
}

export async function grantNetwork({ site, owner }: Workspace): Promise<NetworkGrant | undefined> {
  return site.sandbox.usesProxy ? site.egress.grant(owner) : undefined;
}

/** The command as it runs in the workspace: in its folder, in its sandbox, marked as its owner's. */
export function confine(workspace: Workspace, command: Command, confinement: Confinement = {}): PreparedCommand {
  const { site, owner, path, sharing } = workspace;
  const token = confinement.token ?? processToken(site, owner.run);
  const home = confinement.home ?? workspace.home;
  if (sharing && confinement.installs !== undefined && home !== undefined) {
    const { installs: text, ...own } = confinement;
    return sharedInstall(site, sharing.worktree, sharing, { text, command, home, token }, (worktree, step, more) =>
      worktree === sharing.worktree
        ? confine(workspace, step, { ...own, ...more })
        : confine(inWorktree(site, worktree, owner, sharing), step, { network: own.network, token, ...more }),
    );
  }
  const access = workspace.access(confinement.worktree === undefined ? "write" : "read");
  const files = confinement.worktree === "files" ? [path] : [];
  const env = {
    ...workspace.env,
    ...command.env,
    CREW_RUN: token,
    CREW_PORT: String(owner.ports.first),
    CREW_PORT_COUNT: String(owner.ports.count),
  };
  const services = (confinement.services && workspace.services) ?? {};
  const served = withServices(command, services, {
    ports: owner.ports,
    ownProcesses: site.sandbox.canMount,
    isAgentOpen: workspace.isAgentOpen ?? false,
    optional: confinement.services === "optional",
  });
  const servicePorts = Object.values(services).flatMap(({ port }) => port ?? []);
  return site.sandbox.wrap(
    { ...served, cwd: path, env },
    {
      ...access,
      readable: [...access.readable, ...(confinement.readable ?? [])],
      writable: [...access.writable, ...files, ...(confinement.writable ?? [])],
      layers: access.layers && { ...access.layers, writable: confinement.worktree !== "read" },
      cacheMount: sharing && CACHE_MOUNT,
      standIn: confinement.shown === undefined ? undefined : { source: confinement.shown, target: path },
      home,
      controlDir: workspace.control,
      network: confinement.network && { ...confinement.network, servicePorts },
      agentCommand: confinement.agentCommand,
    },
  );
}

/** The command with the sandbox's files written, ready to be run on the host. It has no network. */
export async function confined(workspace: Workspace, command: Command): Promise<Command> {
  const prepared = confine(workspace, command);
  await workspace.site.host.write(prepared.files);
  return prepared.command;
}
