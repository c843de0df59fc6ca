import { statSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent } from "../os/files.ts";

/** The names with a run that was put away at `since` or later, told from their folders without reading a record. */
export function namesFinishedSince(stateDir: string, since: number): string[] {
  const history = join(stateDir, "history");
  const isFolder = (name: string): boolean => !name.startsWith(".");
  return listIfPresent(history)
    .filter(isFolder)
    .filter((name) =>
      listIfPresent(join(history, name)).some((created) => statSync(join(history, name, created)).mtimeMs >= since),
    );
}
