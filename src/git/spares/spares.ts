import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import type { GitConfig } from "../../domain/config.ts";
import type { Command, Host } from "../../domain/host.ts";
import type { Sandbox } from "../../domain/sandbox.ts";
import type { Spare, SpareOrder, SparePlace, Spares } from "../../domain/worktree.ts";
import { fetchBase } from "../fetch-base.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "../script.ts";
import { settingsStamp, shelfOf } from "./inputs.ts";
import checkOut from "./sh/check-out.sh";
import isCurrent from "./sh/is-current.sh";
import list from "./sh/list.sh";
import remove from "./sh/remove.sh";
import seal from "./sh/seal.sh";

const LOCKED_INSTALL =
  /^(npm ci|(pnpm|yarn|bun) install(?=.* --(frozen-lockfile|immutable))|cargo fetch|go mod download)( --[\w=-]+)*$/;

/** Whether the command does no more than put in place what manifests and lockfiles name. */
function followsLockfiles(install: string): boolean {
  return install.split(" && ").every((command) => LOCKED_INSTALL.test(command));
}

function placeOf(spare: string, path: string, clone: string): SparePlace {
  return {
    path,
    home: `${spare}/home`,
    control: `${spare}/control`,
    access: {
      readable: [`${clone}/.git/objects`, `${clone}/.git/lfs/objects`],
      writable: [path, `${spare}/git`],
      overlays: [],
      protected: [`${path}/.git`],
    },
  };
}

export function openSpares(options: { host: Host; sandbox: Sandbox; projectDir: string; git: GitConfig }): Spares {
  const { host, sandbox, projectDir, git } = options;
  const shelves = `${host.stateDir}/spares`;
  const cloneOf = (repository: string): string => posix.join(projectDir, repository);
  const long = { timeoutMs: LONG_TIMEOUT_MS };

  async function make(order: SpareOrder): Promise<Spare> {
    const { repository, base, token } = order;
    const { install = "", copy } = base.settings;
    const clone = cloneOf(repository);
    const path = `${shelfOf(host.stateDir, clone)}/${randomBytes(8).toString("hex")}`;
    const { commit } = base;
    const run = async (command: Command): Promise<string> => {
      order.stop.throwIfAborted();
      const result = await host.exec({ ...command, env: { ...command.env, CREW_RUN: token } }, long);
      return outputOf(result, `Could not make a spare of ${repository}`);
    };

    // Unconfined, any other command may point something of the machine's at the spare, under a working agent.
    const installs = install !== "" && (sandbox.kind !== "none" || followsLockfiles(install));
    const settings = settingsStamp(base.settings, order.environment);
    const from = { commit, remote: base.remote, base_ref: `refs/remotes/${base.remote}/${base.branch}` };
    const checkout = await run(gitScript(checkOut, { ...from, clone, path, repository, settings, installs }, ...copy));
    const [spare = "", files = "", wanted, sources] = ["spare", "files", "install", "sources"].map(
      (word) => answers(checkout, word)[0],
    );
    let holds = "checkout";
    if (wanted) {
      const runInstall = (): Promise<void> => order.install(install, placeOf(spare, files, clone));
      await runInstall();
      if (followsLockfiles(install)) holds = sources ? "warm" : "whole";
      // The launch will run it over its own results, which not every command can bear.
      else
        holds = await runInstall().then(
          () => "warm",
          () => "checkout",
        );
    }
    const [kilobytes] = answers(
      await run(gitScript(seal, { clone, path: spare, commit, holds }, ...copy)),
      "kilobytes",
    );
    return { repository, path, state: "ready", bytes: Number(kilobytes) * 1024 };
  }

  return {
    make,

    async list(): Promise<Spare[]> {
      const output = outputOf(await host.exec(gitScript(list, { shelves }), long), "Could not list the spares");
      return answers(output, "spare").map((line) => {
        const [state, kilobytes, name, ...repository] = line.split(" ");
        return {
          repository: repository.join(" "),
          path: `${shelves}/${name}`,
          state: state as Spare["state"],
          bytes: Number(kilobytes) * 1024,
        };
      });
    },

    usedAt: async (repository) => (await host.read(`${shelfOf(host.stateDir, cloneOf(repository))}/used`))?.modifiedAt,

    fetchBase: (repository) => fetchBase(host, git, cloneOf(repository)),

    async isCurrent({ repository, path }, { commit, settings }, environment): Promise<boolean> {
      const clone = cloneOf(repository);
      const variables = { clone, path, commit, settings: settingsStamp(settings, environment) };
      if (posix.dirname(path) !== shelfOf(host.stateDir, clone)) return false;
      return (await host.exec(gitScript(isCurrent, variables, ...settings.copy), long)).exitCode === 0;
    },

    async remove({ path }): Promise<boolean> {
      const result = await host.exec(gitScript(remove, { path }), long);
      return answers(outputOf(result, `Could not remove the spare ${path}`), "removed").length > 0;
    },
  };
}
