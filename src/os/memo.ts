import pMemoize from "p-memoize";

/** Opens each thing once, on first use. A failure is not remembered, so the next use tries again. */
export const once: <Key, Value>(open: (key: Key) => Promise<Value>) => (key: Key) => Promise<Value> = pMemoize;
