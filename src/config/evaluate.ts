import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import type { Jiti } from "jiti";
import { replaceFile } from "../os/files.ts";

/** In compiled code: an import, a syntax error, or anything else that only jiti's module scope can serve. */
const NEEDS_JITI = /\b(?:jitiImport|jitiESMResolve|__JITI_ERROR__|__dirname|__filename)\b|\brequire[(.]|\bmodule\./;
const USES_LOCATION = /\bimport\.meta\b/;

async function openJiti(path: string, cache: string | false): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  return createJiti(path, { moduleCache: false, fsCache: cache, tryNative: false });
}

function readCompiled(file: string): string | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8")).code;
  } catch {
    return undefined;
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
  let code = readCompiled(file);
  let cacheWorks = true;
  if (code === undefined) {
    code = (await openJiti(path, false)).transform({ source, filename: path, ts: true, async: true });
    cacheWorks = keepCompiled(file, code);
  }
  if (NEEDS_JITI.test(code) || USES_LOCATION.test(source)) {
    const jiti = await openJiti(path, cacheWorks && cache);
    return jiti.evalModule(source, { filename: path, ext: ".ts", async: true, forceTranspile: true });
  }
  const exports = {};
  await runInThisContext(`(async (exports) => {${code}\n})`, { filename: path })(exports);
  return exports;
}
