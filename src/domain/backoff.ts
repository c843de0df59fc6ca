/** How long to wait after this many failures in a row: `firstMs` after one, and twice as long after each more. */
export function backoffMs(failures: number, firstMs: number, maxMs = Number.POSITIVE_INFINITY): number {
  return Math.min(firstMs * 2 ** Math.max(0, failures - 1), maxMs);
}
