import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import type { Jiti } from "jiti";
import { replaceFile, unlessThrown } from "../os/files.ts";

/** In compiled code: an import, a syntax error, or anything else that only jiti's module scope can serve. */
const NEEDS_JITI = /\b(?:jitiImport|jitiESMResolve|__JITI_ERROR__|__dirname|__filename)\b|\brequire[(.]|\bmodule\./;
const USES_LOCATION = /\bimport\.meta\b/;

async function openJiti(path: string, cache: string | false): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  return createJiti(path, { moduleCache: false, fsCache: cache, tryNative: false });
}

async function runWithImports(jiti: Jiti, path: string, source: string): Promise<unknown> {
  const options = { filename: path, ext: ".ts", forceTranspile: true };
  const { cache } = createRequire(path);
  const loadedBefore = new Set(Object.keys(cache));
  try {
    // The async way hands JavaScript modules to Node, which never reads one twice, so it is only for top-level await.
    return jiti.evalModule(source, options);
  } catch (error) {
    if ((error as Error | undefined)?.name !== "SyntaxError") throw error;
    return await jiti.evalModule(source, { ...options, async: true });
  } finally {
    for (const file of Object.keys(cache)) {
      if (!loadedBefore.has(file) && !file.includes("/node_modules/")) delete cache[file];
    }
  }
}

/** Gives whether the cache can be used. Without it, loading is only slower. */
function keepCompiled(file: string, code: string): boolean {
  try {
    replaceFile(file, JSON.stringify({ code }));
    return true;
  } catch {
    return false;
  }
}

/**
 * Runs a TypeScript file afresh and gives its exports. Importing jiti costs many times the rest of loading, so the
 * compiled code is cached. The value never is: it may depend on the environment or on other files.
 */
export async function evaluate(path: string, source: string, cache: string): Promise<unknown> {
  const file = join(cache, `${createHash("sha256").update(`${path}\0${source}`).digest("hex")}.json`);
  let code = unlessThrown<string>(() => JSON.parse(readFileSync(file, "utf8")).code);
  let cacheWorks = true;
  if (code === undefined) {
    code = (await openJiti(path, false)).transform({ source, filename: path, ts: true, async: true });
    cacheWorks = keepCompiled(file, code);
  }
  if (NEEDS_JITI.test(code) || USES_LOCATION.test(source)) {
    return runWithImports(await openJiti(path, cacheWorks && cache), path, source);
  }
  const exports = {};
  await runInThisContext(`(async (exports) => {${code}\n})`, { filename: path })(exports);
  return exports;
}
