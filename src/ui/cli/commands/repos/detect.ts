import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { CrewError } from "../../../../domain/errors.ts";
import type { RepositorySettings } from "../../../../domain/worktree.ts";
import { MISNAMED_FILE, REPOSITORY_FILE } from "../../../../git/fetch-base.ts";
import { DETECTED_BY_CONTENT, DETECTED_BY_NAME, detectSettings } from "../../../../git/settings/detect.ts";
import { localHost } from "../../../../wiring.ts";
import { printJson, say } from "../../../terminal/output.ts";
import type { Handler } from "../../command.ts";
import { repositoryFileAt } from "./check.ts";

interface Options {
  write?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

async function detectIn(folder: string): Promise<RepositorySettings> {
  const host = localHost();
  const files = new Map<string, string>();
  for (const name of [...DETECTED_BY_NAME, ...DETECTED_BY_CONTENT]) {
    const file = await host.read(join(folder, name), DETECTED_BY_CONTENT.includes(name) ? {} : { limit: 0 });
    if (file) files.set(name, file.content.toString());
  }
  return detectSettings(files);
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

export const detect: Handler<Options> = async ([typed], { write, dryRun, json }) => {
  const folder = dirname(repositoryFileAt(typed));
  const path = join(folder, REPOSITORY_FILE);
  const settings = await detectIn(folder);
  const existing = [path, join(folder, MISNAMED_FILE)].find((file) => existsSync(file));
  if (write && existing) {
    const remedy = "Run this without --write and copy what you want, or remove the file first.";
    throw new CrewError(`${existing} already exists`, { kind: "input", remedy });
  }
  const written = Boolean(write && !dryRun);
  if (written) writeFileSync(path, fileText(settings), { flag: "wx" });
  if (json) {
    printJson({ path, install: settings.install ?? null, gates: settings.gates, written });
    return 0;
  }
  say(fileText(settings).trimEnd());
  if (write)
    say(written ? `\nWrote ${path}. It counts once it is pushed to the base branch.` : `\nWould write ${path}.`);
  else if (existing) say(`\n# ${existing} exists, and what it sets wins over this.`);
  return 0;
};
