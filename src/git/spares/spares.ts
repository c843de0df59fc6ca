import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import type { GitConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import type { Spare, SpareOrder, Spares } from "../../domain/worktree.ts";
import { fetchBase } from "../fetch-base.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "../script.ts";
import checkOut from "./sh/check-out.sh";
import isCurrent from "./sh/is-current.sh";
import list from "./sh/list.sh";
import remove from "./sh/remove.sh";
import { shelfOf } from "./shelf.ts";

export function openSpares(options: { host: Host; projectDir: string; git: GitConfig }): Spares {
  const { host, projectDir, git } = options;
  const shelves = `${host.stateDir}/spares`;
  const cloneOf = (repository: string): string => posix.join(projectDir, repository);
  const long = { timeoutMs: LONG_TIMEOUT_MS };

  async function make({ repository, base: { commit }, token, stop }: SpareOrder): Promise<Spare> {
    const clone = cloneOf(repository);
    const path = `${shelfOf(host.stateDir, clone)}/${randomBytes(8).toString("hex")}`;
    const command = gitScript(checkOut, { clone, path, repository, commit });
    stop.throwIfAborted();
    const result = await host.exec({ ...command, env: { ...command.env, CREW_RUN: token } }, long);
    const [kilobytes] = answers(outputOf(result, `Could not make a spare of ${repository}`), "kilobytes");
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

    async isCurrent({ repository, path }, { commit }): Promise<boolean> {
      const clone = cloneOf(repository);
      if (posix.dirname(path) !== shelfOf(host.stateDir, clone)) return false;
      return (await host.exec(gitScript(isCurrent, { clone, path, commit }), long)).exitCode === 0;
    },

    async remove({ path }): Promise<boolean> {
      const result = await host.exec(gitScript(remove, { path }), long);
      return answers(outputOf(result, `Could not remove the spare ${path}`), "removed").length > 0;
    },
  };
}
