import fc from "fast-check";
import { expect, test } from "vitest";
import { batched } from "../../src/os/batch.ts";

test("every call gets its own result, within the size and the concurrency", async () => {
  const limit = fc.integer({ min: 1, max: 4 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.integer()), limit, limit, async (items, size, concurrency) => {
      let underWay = 0;
      let batches = 0;
      async function send(batch: number[]) {
        batches += 1;
        expect(batch.length).toBeLessThanOrEqual(size);
        expect(++underWay).toBeLessThanOrEqual(concurrency);
        await new Promise(setImmediate);
        underWay -= 1;
        return batch.map((item) => (item < 0 ? new Error(String(item)) : item));
      }
      const call = batched(send, { size, concurrency });
      const results = await Promise.all(items.map((item) => call(item).catch((error) => error.message)));
      expect(results).toEqual(items.map((item) => (item < 0 ? String(item) : item)));
      expect(batches).toBe(Math.ceil(items.length / size));
    }),
  );
});

test("a batch that throws fails its own calls only", async () => {
  const call = batched(async (items: string[]) => (items.includes("bad") ? Promise.reject(new Error("no")) : items));
  expect(await Promise.allSettled([call("bad"), call("a")])).toMatchObject(Array(2).fill({ status: "rejected" }));
  expect(await call("b")).toBe("b");
});
