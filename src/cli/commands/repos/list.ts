import { join } from "node:path";
import type { Handler } from "../../command.ts";
import { print, printJson } from "../../output.ts";
import { headings, table } from "../../render/table.ts";
import { withCrew } from "../../session.ts";
import { isClone } from "./clones.ts";

export const list: Handler<{ json?: boolean }> = (_, { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const { workspace, git } = crew.config;
    const { runs } = crew.runs.list();
    const repositories = await Promise.all(
      workspace.knownRepositories.map(async (name) => {
        const path = join(workspace.projectDir, name);
        const cloned = isClone(path);
        const remote = cloned ? await crew.branches.remoteUrl(name, git.remote).then(crew.redact, () => null) : null;
        return { name, path, cloned, remote, runs: runs.filter((run) => run.repository === name).length };
      }),
    );
    const rows = repositories.map(({ name, path, cloned, remote, runs }) => [
      name,
      String(runs),
      path,
      remote ?? (cloned ? `no remote named ${git.remote}` : "not cloned"),
    ]);
    if (json) printJson({ repositories });
    else print(table([headings("REPOSITORY", "RUNS", "CLONE", "REMOTE"), ...rows]).join("\n"));
    return 0;
  });
