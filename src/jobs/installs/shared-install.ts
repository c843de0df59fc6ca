import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { Base, Worktree } from "../../domain/checkout.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { Command, PreparedCommand } from "../../domain/host.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import { layoutOf } from "../../git/layout.ts";
import { DEPENDENCY_FOLDERS } from "../../git/leftovers/select.ts";
import { gitScript } from "../../git/script.ts";
import { dropCommand } from "../../git/temporary/temporary.ts";
import { createCommand } from "../../git/worktrees.ts";
import { packageVariables } from "../../os/package-settings.ts";
import { execScript, shellCommand } from "../../os/shell.ts";
import { installKind, repeatedInstall, updatingInstall, warmUpAfter } from "./commands.ts";
import install from "./sh/install.sh";
import { storePaths, tidyCommand } from "./stores.ts";

/** What a workspace needs to share installs. Only `base` is trusted to make one. */
export interface Sharing {
  base: Base;
  config: Pick<ResolvedConfig, "sandbox" | "installs">;
}

/** The command in the sandbox of `worktree`, with more that it may write, or with another folder `shown` as that. */
export type ConfineIn = (
  worktree: Worktree,
  command: Command,
  more?: { writable?: string[]; shown?: string; network?: undefined },
) => PreparedCommand;

/** A shorter value could be in any package. */
const MIN_SECRET_LENGTH = 8;

const digest = (text: string, length: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);

/** Without a sandbox of crew's, commands use the machine's own HOME and the caches in it. */
export const hasOwnCaches = ({ sandbox }: Site): boolean => !["none", "machine"].includes(sandbox.kind);

/** The command on the host that gives `worktree` the result of the install step `text`, running it only if need be. */
export function sharedInstall(
  site: Site,
  worktree: Worktree,
  { base, config }: Sharing,
  step: { text: string; command: Command; home: string; token: string },
  confineIn: ConfineIn,
): PreparedCommand {
  const { host, sandbox } = site;
  const { text, command } = step;
  const paths = runPaths(host.stateDir, worktree.run);
  const stores = storePaths(host, posix.dirname(worktree.path));
  const shelfName = digest(worktree.clone, 16);
  // Unlike a run's name, the ending cannot occur by chance in what an install makes.
  const ending = `+${digest(paths.root, 12)}`;
  const stage = {
    ...worktree,
    run: worktree.run + ending,
    path: worktree.path + ending,
    branch: worktree.branch + ending,
  };
  const apart = `${paths.root}/apart`;
  const kind = installKind(text);
  const megabytes = config.installs.maximumMegabytes;
  const passed = config.sandbox.env.map((name) => host.env[name]);
  // Allowing a host changes what can be fetched, but not what was.
  const { allowHosts: _, ...granted } = config.sandbox;

  const caches = [stores.installs, stores.beside].map((place) => `${place}/${shelfName}/cache`);
  const writable = sandbox.canMount ? [] : caches;
  const warmUp = warmUpAfter(text);
  const update = updatingInstall(text);
  const confined = {
    ...(update && { UPDATE: confineIn(stage, { ...command, ...shellCommand(update) }, { writable }) }),
    ...(warmUp && { WARM_UP: confineIn(stage, shellCommand(warmUp), { writable, network: undefined }) }),
    STAGED: confineIn(stage, command, { writable }),
    OWN: confineIn(worktree, command, { shown: `${apart}/files` }),
    IN_PLACE: confineIn(worktree, command),
    AGAIN: confineIn(worktree, { ...command, ...shellCommand(repeatedInstall(text)) }),
  };
  const steps = {
    ...Object.fromEntries(Object.entries(confined).map(([name, prepared]) => [name, prepared.command])),
    CREATE: createCommand(site, stage, base),
    DISCARD: dropCommand(host, stage),
    TIDY: tidyCommand(host, megabytes),
  };
  const inputs = {
    ...layoutOf(host.stateDir, worktree),
    ...stores,
    shelf: `${stores.installs}/${shelfName}`,
    home: step.home,
    stage: stage.path,
    stage_name: stage.run,
    stage_root: runPaths(host.stateDir, stage.run).root,
    apart,
    commit: base.commit,
    settings: digest(
      JSON.stringify([
        text,
        command.env,
        base.settings.copy,
        sandbox.kind,
        granted,
        passed,
        packageVariables(host.env),
      ]),
      32,
    ),
    kind,
    names_run: text.includes("CREW_"),
    // Unconfined, any other command may point something of the machine's at the stage.
    shares: megabytes > 0 && (hasOwnCaches(site) || kind === "fetching"),
    temporary: worktree.run.includes("+"),
    can_mount: sandbox.canMount,
    has_cache: hasOwnCaches(site),
    dependencies: DEPENDENCY_FOLDERS.join(" "),
  };
  const script = gitScript(install, inputs, ...base.settings.copy);
  const env = {
    ...host.env,
    ...script.env,
    ...Object.fromEntries(Object.entries(steps).map(([name, each]) => [`CREW_STEP_${name}`, execScript(each)])),
    CREW_STEP_SECRETS: Object.values(command.env ?? {})
      .flatMap((value) => value.split("\n").filter((line) => line.length >= MIN_SECRET_LENGTH))
      .join("\n"),
    CREW_RUN: step.token,
  };
  return { command: { ...script, env }, files: Object.values(confined).flatMap(({ files }) => files) };
}
