interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Turns calls made close together into one. `send` gives a result, or an Error, for each item in order. Calls made
 * while `concurrency` batches are under way leave together as soon as one returns.
 */
export function batched<Item, Result>(
  send: (items: Item[]) => Promise<(Result | Error)[]>,
  { size = Number.POSITIVE_INFINITY, concurrency = 1 }: { size?: number; concurrency?: number } = {},
): (item: Item) => Promise<Result> {
  const waiting: Waiting<Item, Result>[] = [];
  let underWay = 0;

  async function drain(): Promise<void> {
    if (waiting.length === 0 || underWay >= concurrency) return;
    const batch = waiting.splice(0, size);
    underWay += 1;
    try {
      const results = await send(batch.map(({ item }) => item));
      batch.forEach(({ resolve, reject }, index) => {
        const result = results[index];
        if (result instanceof Error) reject(result);
        else resolve(result as Result);
      });
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    underWay -= 1;
    setImmediate(drain);
  }

  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      setImmediate(drain);
    });
}
