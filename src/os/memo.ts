/** Opens each thing once, on first use. A failure is not remembered, so the next use tries again. */
export function once<Key, Value>(open: (key: Key) => Promise<Value>): (key: Key) => Promise<Value> {
  const opened = new Map<Key, Promise<Value>>();
  return (key) => {
    const known = opened.get(key);
    if (known) return known;
    const value = open(key);
    opened.set(key, value);
    value.catch(() => opened.delete(key));
    return value;
  };
}
