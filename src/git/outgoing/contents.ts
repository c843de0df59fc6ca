import { CrewError } from "../../domain/errors.ts";
import type { Finder } from "../../os/secret-search.ts";
import { identityOf } from "./copies.ts";
import type { Clone } from "./git-stream.ts";
import { lfsDirectory, lfsIdOf, readLfs, readObjects } from "./objects.ts";
import { type Hits, scanner } from "./scan.ts";

export interface Content {
  /** As git stores it, so an LFS file is small. */
  size: number;
  hits: Hits;
  identity: string;
  /** It points to LFS content that the clone lacks. */
  missing?: boolean;
}

/** Scans each blob, and the LFS content that it points to. */
export async function scanBlobs(
  clone: Clone,
  ids: Iterable<string>,
  findHanded: Finder,
): Promise<Map<string, Content>> {
  const wanted = new Set(ids);
  const contents = new Map<string, Content>();
  const pointers = new Map<Content, string>();
  await readObjects(clone, wanted, (id, size) =>
    scanner(findHanded, (hits, start) => {
      const content = { size, hits, identity: identityOf(size, start) };
      contents.set(id, content);
      const lfsId = lfsIdOf(size, start);
      if (lfsId !== undefined) pointers.set(content, lfsId);
    }),
  );
  if (contents.size < wanted.size) throw new CrewError(`git gave only ${contents.size} of ${wanted.size} files`);
  const directory = pointers.size > 0 ? await lfsDirectory(clone) : "";
  for (const [content, lfsId] of pointers) {
    content.missing = !(await readLfs(directory, lfsId, (size) =>
      scanner(findHanded, (hits, start) => {
        content.hits = new Map([...content.hits, ...hits]);
        content.identity = identityOf(size, start);
      }),
    ));
  }
  return contents;
}
