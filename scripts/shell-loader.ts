import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Plugin } from "esbuild";
import { quote, type ShellScript } from "../src/os/shell.ts";

const COMMENT = /^\s*#/;
const DECLARATION = /^:( "\$\{\w+\?\}")+$/;
const INCLUDE = /^\. (\.\.?\/\S+\.sh)$/;
const EMBED = /^(\s*\w+)=\$\(cat (\.\.?\/\S+\.(?:sh|awk))\)$/;

/** A script's text is in pieces, cut where it includes a library. src/os/shell.ts describes the format. */
function readScript(path: string): { pieces: string[]; inputs: string[] } {
  const included = new Set<string>();
  const inputs = new Set<string>();
  const pieces: string[] = [];
  function include(file: string): void {
    if (included.has(file)) return;
    included.add(file);
    let piece = "";
    for (const line of readFileSync(file, "utf8").trimEnd().split(/\r?\n/)) {
      const [, library] = INCLUDE.exec(line) ?? [];
      const [, variable, embedded] = EMBED.exec(line) ?? [];
      if (DECLARATION.test(line)) for (const name of line.match(/\w+/g) ?? []) inputs.add(name);
      else if (embedded) piece += `${variable}=${quote(loadScript(resolve(dirname(file), embedded)).text)}\n`;
      else if (library) {
        pieces.push(piece);
        piece = "";
        include(resolve(dirname(file), library));
      } else if (!COMMENT.test(line)) piece += `${line}\n`;
    }
    pieces.push(piece);
  }
  include(resolve(path));
  return { pieces: pieces.filter(Boolean), inputs: [...inputs] };
}

export function loadScript(path: string): ShellScript {
  const { pieces, inputs } = readScript(path);
  return { text: pieces.join(""), inputs };
}

export function shellFiles(root: string): string[] {
  const files = readdirSync(root, { recursive: true, encoding: "utf8" });
  return files.filter((file) => file.endsWith(".sh")).map((file) => resolve(root, file));
}

export function moduleOf(path: string): string {
  return `export default ${JSON.stringify(loadScript(path))};`;
}

const texts = new Map<string, string>();

function nameOf(text: string): string {
  const name = createHash("sha256").update(text).digest("hex").slice(0, 12);
  texts.set(name, text);
  return name;
}

/** Each piece is a module named by its text, so that the bundle, which every start reads, holds a library once. */
export const shellForEsbuild: Plugin = {
  name: "shell",
  setup(bundler): void {
    bundler.onLoad({ filter: /\.sh$/ }, ({ path }) => {
      const { pieces, inputs } = readScript(path);
      const imports = pieces.map((text, index) => `import p${index} from "shell-piece:${nameOf(text)}";`);
      const text = pieces.map((_, index) => `p${index}`).join(" + ");
      return { contents: `${imports.join("")}export default { text: ${text}, inputs: ${JSON.stringify(inputs)} };` };
    });
    bundler.onResolve({ filter: /^shell-piece:/ }, ({ path }) => ({ path: path.replace(/.*:/, ""), namespace: "sh" }));
    bundler.onLoad({ filter: /./, namespace: "sh" }, ({ path }) => ({ contents: texts.get(path), loader: "text" }));
  },
};

export const shellForVitest = {
  name: "shell",
  load: (path: string): string | undefined => (path.endsWith(".sh") ? moduleOf(path) : undefined),
};
