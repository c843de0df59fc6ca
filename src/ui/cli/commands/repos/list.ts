import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireClone } from "../../../../app/doctor/git.ts";
import { isClone } from "../../../../app/repos/clones.ts";
import { checkoutOf } from "../../../../domain/run.ts";
import { localHost } from "../../../../wiring.ts";
import { print, printJson } from "../../../terminal/output.ts";
import { headings, table } from "../../../terminal/table.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

function whyNoRemote(clone: string, remote: string): Promise<string> {
  return requireClone(localHost(), clone, remote).then(
    () => `${remote} has no address`,
    (error: Error) => error.message.replace(`${clone} has `, ""),
  );
}

export const list: Handler<{ json?: boolean }> = (_, { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const { workspace, git } = crew.config;
    const { runs } = crew.runs.list();
    const repositories = await Promise.all(
      workspace.knownRepositories.map(async (name) => {
        const path = join(workspace.projectDir, name);
        const cloned = isClone(path);
        const remote = cloned ? await crew.branches.remoteUrl(name, git.remote).then(crew.redact, () => null) : null;
        const problem = remote === null && existsSync(path) ? await whyNoRemote(path, git.remote) : undefined;
        return {
          name,
          path,
          cloned,
          remote,
          problem,
          runs: runs.filter((run) => checkoutOf(run).repository === name).length,
        };
      }),
    );
    const rows = repositories.map(({ name, path, remote, problem, runs }) => [
      name,
      String(runs),
      path,
      remote ?? problem ?? "not cloned",
    ]);
    if (json) printJson({ repositories });
    else print(table([headings("REPOSITORY", "RUNS", "CLONE", "REMOTE"), ...rows]).join("\n"));
    return 0;
  });
