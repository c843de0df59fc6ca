import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { WorkspaceConfig } from "../../domain/config.ts";
import { unlessMissing } from "../../os/files.ts";

/** The known repository whose clone the person is standing in. */
export function currentRepository({ projectDir, knownRepositories }: WorkspaceConfig): string | undefined {
  const here = `${process.cwd()}/`;
  return knownRepositories.find((name) =>
    here.startsWith(`${unlessMissing(() => realpathSync(join(projectDir, name)))}/`),
  );
}
