import { expect, test } from "vitest";
import { attemptSchema } from "../../src/domain/attempt.ts";
import { checkoutSchema, deliverySchema } from "../../src/domain/checkout.ts";
import { checkingSchema } from "../../src/domain/round.ts";
import { runSchema } from "../../src/domain/run.ts";

test("no two parts of the record share a field's name, since a patch is flat", () => {
  const parts = [runSchema, attemptSchema, checkingSchema, checkoutSchema, deliverySchema];
  const names = ["transition", "reason", ...parts.flatMap(({ shape }) => Object.keys(shape))];
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
