import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { allPass, trying } from "../../../../app/doctor/trying.ts";
import { repositoryTop } from "../../../../app/repos/clones.ts";
import type { Check } from "../../../../domain/check.ts";
import { CrewError } from "../../../../domain/errors.ts";
import type { Host } from "../../../../domain/host.ts";
import { MISNAMED_FILE, REPOSITORY_FILE } from "../../../../git/fetch-base.ts";
import { parseRepositoryFile } from "../../../../git/settings/repository-file.ts";
import { describeFailure } from "../../../../os/exec.ts";
import { expandHome } from "../../../../os/paths.ts";
import { localHost } from "../../../../wiring.ts";
import { renderChecks } from "../../../terminal/checks.ts";
import { print, printJson } from "../../../terminal/output.ts";
import type { Handler } from "../../command.ts";

/** A file as it is named; for a folder, the one at the top of its repository. */
export function repositoryFileAt(typed = "."): string {
  const path = resolve(expandHome(typed));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw new CrewError(`There is no ${path}`, { kind: "input", remedy: "Check the path." });
  return stats.isDirectory() ? join(repositoryTop(path) ?? path, REPOSITORY_FILE) : path;
}

async function checkSyntax(host: Host, name: string, command: string): Promise<Check> {
  // On stdin, no command can be taken for an option that turns -n off.
  const result = await host.exec({ argv: ["/bin/sh", "-n"], cwd: "/" }, { input: command });
  if (result.exitCode === 0) return { name, result: "pass", detail: command };
  const detail = `${command}\n${describeFailure(result)}`;
  return { name, result: "fail", detail, remedy: "Correct the command. It is run by /bin/sh, which may not be bash." };
}

async function checkFile(host: Host, path: string): Promise<Check[]> {
  const name = REPOSITORY_FILE;
  const misnamed = join(path, "..", MISNAMED_FILE);
  if (basename(path) === MISNAMED_FILE || (!existsSync(path) && existsSync(misnamed))) {
    throw new CrewError(`crew does not read ${misnamed}`, { remedy: `Rename it to ${REPOSITORY_FILE}.` });
  }
  if (!existsSync(path)) {
    const detail = `there is no ${path}, so install and gates are detected`;
    return [{ name, result: "warn", detail, remedy: "`crew repos detect` shows them." }];
  }
  const file = await host.read(path);
  if (file === undefined)
    throw new CrewError(`${path} cannot be read`, { remedy: "Make it a file that you may read." });
  const { install, gates = {} } = await parseRepositoryFile(file.content.toString(), path);
  const checks: Check[] = [{ name, result: "pass", detail: path }];
  if (install) checks.push(await checkSyntax(host, "install", install));
  for (const [gate, command] of Object.entries(gates)) checks.push(await checkSyntax(host, `gate ${gate}`, command));
  return checks;
}

export const check: Handler<{ json?: boolean }> = async ([typed], { json }) => {
  const path = repositoryFileAt(typed);
  const checks = await trying(REPOSITORY_FILE, () => checkFile(localHost(), path));
  if (json) printJson({ ok: allPass(checks), checks });
  else print(renderChecks(checks));
  return allPass(checks) ? 0 : 1;
};
