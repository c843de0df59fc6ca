import { createHash, randomBytes } from "node:crypto";

/** Marks tell one crew's terminals from all others. They hold no character that tmux or a shell treats specially. */
export interface Marks {
  of(run: string): string;
  /** Undefined for another crew's mark. */
  runOf(mark: string): string | undefined;
}

export function crewMarks(stateDir: string): Marks {
  const prefix = `crew_${createHash("sha256").update(stateDir).digest("hex").slice(0, 12)}_`;
  return {
    of: (run) => prefix + run.replace(/[^A-Za-z0-9-]/g, (unit) => `_${unit.charCodeAt(0).toString(16)}_`),
    runOf: (mark) =>
      mark.startsWith(prefix)
        ? mark.slice(prefix.length).replace(/_([0-9a-f]+)_/g, (_, code) => String.fromCharCode(parseInt(code, 16)))
        : undefined,
  };
}

/** Unique, and later ones sort after earlier ones. */
export function stamp(): string {
  return `${Date.now().toString(36)}${randomBytes(4).toString("hex")}`;
}
