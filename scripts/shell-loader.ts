import { readdirSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Plugin } from "esbuild";
import { quote, type ShellScript } from "../src/os/shell.ts";

const COMMENT = /^\s*#/;
const DECLARATION = /^:( "\$\{\w+\?\}")+$/;
const INCLUDE = /^\. (\.\.?\/\S+\.sh)$/;
const EMBED = /^(\s*\w+)=\$\(cat (\.\.?\/\S+\.(?:sh|awk))\)$/;

/** A script as crew runs it. src/os/shell.ts describes the format. */
export function loadScript(path: string): ShellScript {
  const included = new Set<string>();
  const inputs = new Set<string>();
  function linesOf(file: string): string[] {
    if (included.has(file)) return [];
    included.add(file);
    return readFileSync(file, "utf8")
      .split(/\r?\n/)
      .flatMap((line) => {
        if (COMMENT.test(line)) return [];
        if (DECLARATION.test(line)) {
          for (const name of line.match(/\w+/g) ?? []) inputs.add(name);
          return [];
        }
        const [, library] = INCLUDE.exec(line) ?? [];
        if (library) return linesOf(resolve(dirname(file), library));
        const [, variable, embedded] = EMBED.exec(line) ?? [];
        return embedded ? `${variable}=${quote(loadScript(resolve(dirname(file), embedded)).text)}` : line;
      });
  }
  const text = `${linesOf(resolve(path)).join("\n").trim()}\n`;
  return { text, inputs: [...inputs] };
}

export function shellFiles(root: string): string[] {
  const files = readdirSync(root, { recursive: true, encoding: "utf8" });
  return files.filter((file) => file.endsWith(".sh")).map((file) => resolve(root, file));
}

export function moduleOf(path: string): string {
  return `export default ${JSON.stringify(loadScript(path))};`;
}

export const shellForEsbuild: Plugin = {
  name: "shell",
  setup: (bundler) => bundler.onLoad({ filter: /\.sh$/ }, ({ path }) => ({ contents: moduleOf(path) })),
};

export const shellForVitest = {
  name: "shell",
  load: (path: string): string | undefined => (path.endsWith(".sh") ? moduleOf(path) : undefined),
};
