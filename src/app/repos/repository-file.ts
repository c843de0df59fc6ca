import { existsSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { type Check, trying } from "../../domain/check.ts";
import { badInput, CrewError } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import type { RepositorySettings } from "../../domain/worktree.ts";
import { MISNAMED_FILE, REPOSITORY_FILE } from "../../git/fetch-base.ts";
import { DETECTED_BY_CONTENT, DETECTED_BY_NAME, detectSettings } from "../../git/settings/detect.ts";
import { withMembers } from "../../git/settings/members.ts";
import { parseRepositoryFile } from "../../git/settings/repository-file.ts";
import { describeFailure } from "../../os/exec.ts";
import { expandHome } from "../../os/paths.ts";
import { localHost } from "../../wiring.ts";
import { repositoryTop } from "./clones.ts";

/** A file as it is named; for a folder, the one at the top of its repository. */
function repositoryFileAt(typed = "."): string {
  const path = resolve(expandHome(typed));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw badInput(`There is no ${path}`, "Check the path.");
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

export function checkRepositoryFile(typed: string | undefined): Promise<Check[]> {
  const path = repositoryFileAt(typed);
  return trying(REPOSITORY_FILE, () => checkFile(localHost(), path));
}

async function detectIn(folder: string): Promise<RepositorySettings> {
  const host = localHost();
  const files = new Map<string, string>();
  for (const name of new Set([...DETECTED_BY_NAME, ...DETECTED_BY_CONTENT])) {
    const file = await host.read(join(folder, name), DETECTED_BY_CONTENT.includes(name) ? {} : { limit: 0 });
    if (file) files.set(name, file.content.toString());
  }
  return detectSettings(await withMembers(host, folder, undefined, files));
}

/** What was not found is left as a comment: an empty key would turn its detection off for good. */
function fileText({ install, gates }: RepositorySettings): string {
  const yaml = (value: object): string => stringify(value, { lineWidth: 0 }).trimEnd();
  return `# Runs in each new worktree, before its agent starts.
${install === undefined ? "# install: npm ci" : yaml({ install })}

# Must pass, in this order, before work is delivered.
${Object.keys(gates).length === 0 ? "# gates:\n#   test: npm test" : yaml({ gates })}

# Untracked files to bring from the clone.
# copy: [.env]
`;
}

/** The file that detection would give, and any file that is there already, which is never overwritten. */
export async function proposeRepositoryFile(
  typed: string | undefined,
  { write, dryRun }: { write?: boolean; dryRun?: boolean },
): Promise<RepositorySettings & { path: string; text: string; existing?: string; written: boolean }> {
  const folder = dirname(repositoryFileAt(typed));
  const path = join(folder, REPOSITORY_FILE);
  const settings = await detectIn(folder);
  const existing = [path, join(folder, MISNAMED_FILE)].find((file) => existsSync(file));
  if (write && existing) {
    const remedy = "Run this without --write and copy what you want, or remove the file first.";
    throw badInput(`${existing} already exists`, remedy);
  }
  const written = Boolean(write && !dryRun);
  if (written) writeFileSync(path, fileText(settings), { flag: "wx" });
  return { ...settings, path, text: fileText(settings), existing, written };
}
