import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { QUIET_NODE } from "../../src/adapters/sandboxes/common/environment.ts";

const preloaded = (agents: object) => {
  runInNewContext(QUIET_NODE, { process: {}, require: () => agents });
  return agents;
};

test("a TLS handshake is not taken for an early answer, and any other waiting bytes still are", () => {
  const { hasPendingRead } = preloaded({ hasPendingRead: () => true });
  expect([{ secureConnecting: true }, { secureConnecting: false }, {}].map(hasPendingRead)).toEqual([
    false,
    true,
    true,
  ]);
  expect(preloaded({})).toEqual({});
});
