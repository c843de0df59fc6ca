import { posix } from "node:path";

const ANYTHING = ["main.ts", "cli", "board", "demo", "wiring"];
const BASE = ["model", "os"];
/** What each top folder of `src` may import besides itself. */
const MAY_IMPORT: Record<string, readonly string[]> = {
  "index.ts": ["config"],
  model: [],
  plan: ["model"],
  os: ["model"],
  adapters: BASE,
  worktree: BASE,
  egress: BASE,
  store: BASE,
  config: BASE,
  engine: [...BASE, "plan", "store", "worktree", "egress"],
};
/** The layers that do no input or output, and the only packages that each may import. */
const PURE: Record<string, readonly string[]> = { model: ["zod"], plan: [] };

const IMPORT =
  /(?:^\s*(?:import|export|\})[^"'`;\n]*\bfrom\s*|^\s*import\s*|\b(?:import|require)\(\s*)["'`]([^"'`\n]+)["'`]/gm;

function adapterMayImport(file: string, target: string): boolean {
  const [, kind, name = ""] = file.split("/");
  const [, targetKind, targetName = ""] = target.split("/");
  const adapter = (entry: string): string => entry.replace(/\.tsx?$/, "");
  if (kind !== targetKind) return false;
  return name === "registry.ts" || targetName === "common" || adapter(name) === adapter(targetName);
}

function mayImport(file: string, layer: string, specifier: string): boolean {
  if (!specifier.startsWith(".")) return PURE[layer]?.includes(specifier) ?? true;
  const target = posix.join(posix.dirname(file), specifier);
  const [targetLayer = ""] = target.split("/");
  if (targetLayer !== layer) return MAY_IMPORT[layer]?.includes(targetLayer) ?? false;
  return layer !== "adapters" || adapterMayImport(file, target);
}

/** `file` is relative to `src`. */
export function breaches(file: string, source: string): string[] {
  const [layer = ""] = file.split("/");
  const found = /\bisRemote\b/.test(source) ? ["uses isRemote; go through Host"] : [];
  if (ANYTHING.includes(layer)) return found;
  if (!(layer in MAY_IMPORT)) return [...found, `${layer} is not a known layer; add it to scripts/import-rules.ts`];
  const specifiers = [...source.matchAll(IMPORT)].map((match) => match[1] ?? "");
  return [
    ...found,
    ...specifiers.filter((name) => !mayImport(file, layer, name)).map((name) => `may not import ${name}`),
  ];
}
