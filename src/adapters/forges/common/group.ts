export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  return [...new Set(items.map(keyOf))].map((key) => items.filter((item) => keyOf(item) === key) as [T, ...T[]]);
}
