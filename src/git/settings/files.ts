import { decodeText } from "../../os/text.ts";

/** By path: the top-level files, and the manifests of a monorepo's packages. Those known by name alone are empty. */
export type Files = ReadonlyMap<string, string>;

/** In an order in which they can work: types, lint rules and tests may all need what the build makes. */
export const GATE_NAMES = ["format", "build", "lint", "typecheck", "test"] as const;
export type GateName = (typeof GATE_NAMES)[number];

export interface Ecosystem {
  install?: string;
  gates: Partial<Record<GateName, string>>;
}

export function present<Value>(files: Files, table: Record<string, Value>): Value[] {
  return Object.entries(table).flatMap(([name, value]) => (files.has(name) ? [value] : []));
}

export function textOf(files: Files, name: string): string {
  return decodeText(Buffer.from(files.get(name) ?? "")).replaceAll("\r", "");
}

export function inTurn(commands: readonly (string | false | undefined)[]): string | undefined {
  return commands.filter(Boolean).join(" && ") || undefined;
}

export function eachGate(commandOf: (name: GateName) => string | undefined): Ecosystem["gates"] {
  return Object.fromEntries(GATE_NAMES.map((name) => [name, commandOf(name)]));
}
