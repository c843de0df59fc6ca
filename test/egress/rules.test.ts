import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseAddress, isPrivate } from "../../src/egress/addresses.ts";
import { isAllowed, normalizeRule, parseRules } from "../../src/egress/rules.ts";
import { readSettings } from "../../src/egress/settings.ts";
import { allowHost } from "../../src/egress/user-list.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test("a list is read as people save it", () => {
  expect(parseRules("\uFEFFExample.COM. # why\r\n\r\n  *.Bücher.example\r[::1]\n", "list")).toEqual({
    rules: ["example.com", "*.xn--bcher-kva.example", "::1"],
    problems: [],
  });
});

test.each(["*", "a.*.com", "*a.com", "a.com:443", "https://a.com", "10.0.0.0/8", "a.com b.com", "a.com,b.com"])(
  "%s is reported",
  (rule) =>
    expect(parseRules(`\n${rule}`, "list")).toEqual({ rules: [], problems: [expect.stringMatching(/^list:2:/)] }),
);

test("a wildcard matches subdomains only, and a host only itself", () => {
  fc.assert(
    fc.property(fc.domain(), (domain) => {
      const hosts = [domain, `a.${domain}`, `a.b.${domain}`, `a${domain}`];
      const matches = (rule: string) => hosts.map((host) => isAllowed(new Set([rule]), host));
      expect(matches(`*.${domain}`)).toEqual([false, true, true, false]);
      expect(matches(domain)).toEqual([true, false, false, false]);
    }),
  );
});

test("a normalized rule stays as it is", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.domain(), fc.ipV6()), (text) => {
      const rule = normalizeRule(text);
      expect(rule && normalizeRule(rule)).toBe(rule);
    }),
  );
});

test("private addresses are discarded, and IPv4 is preferred", () => {
  const blocked = [
    "10.1.2.3",
    "127.0.0.1",
    "169.254.1.1",
    "172.31.0.1",
    "255.0.0.1",
    "::1",
    "::ffff:8.8.8.8",
    "fd00::1",
  ];
  expect(blocked.filter((address) => !isPrivate(address))).toEqual([]);
  expect(chooseAddress([...blocked, "2600::1", "172.32.0.1"], false)).toBe("172.32.0.1");
  expect(chooseAddress([...blocked, "2600::1"], false)).toBe("2600::1");
});

test("clearance's variables replace the shipped list, and the config adds to either", () => {
  const { env } = useMachine();
  const rules = (more: object) =>
    readSettings({ ...env, ...more }, {}, ["c.example"]).lists.map(({ text, name }) => parseRules(text, name));
  expect(rules({}).flatMap((list) => list.problems)).toEqual([]);
  expect(rules({}).flatMap((list) => list.rules)).toEqual(expect.arrayContaining(["github.com", "c.example"]));
  expect(rules({ CLEARANCE_ALLOW_HOSTS: "a.example, b.example" }).flatMap((list) => list.rules)).toEqual([
    "a.example",
    "b.example",
    "c.example",
  ]);
  expect(() => rules({ CLEARANCE_ALLOW_PORTS: "https" })).toThrow("CLEARANCE_ALLOW_PORTS");
});

test("allowHost takes a URL, adds once, and refuses what would not work", () => {
  const { env, home } = useMachine();
  const allow = (rule: string, dryRun = false) => allowHost(rule, { dryRun, env });
  expect(existsSync(allow("a.example", true).file)).toBe(false);
  const file = writeFile(join(home, ".config/groundcrew/allow-hosts"), "a.example");
  expect(allow("https://me@CDN.example:443/x?y")).toEqual({ rule: "cdn.example", file, added: true });
  expect(allow("cdn.example").added).toBe(false);
  for (const bad of ["", "*", "10.0.0.0/8", "a b", "b.example:8443"]) expect(() => allow(bad)).toThrow();
  expect(readFileSync(file, "utf8")).toBe("a.example\ncdn.example\n");
});
