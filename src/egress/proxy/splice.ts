import type { Duplex } from "node:stream";

/** Joins two connections. Each may finish sending while the other goes on; a failure of one ends both. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    const passOnFailure = (): void => {
      if (!from.readableEnded || !from.writableFinished) to.destroy();
    };
    from.on("error", passOnFailure).on("close", passOnFailure).pipe(to);
    if (from.destroyed) to.destroy();
  }
}
