import fc from "fast-check";
import { expect, test } from "vitest";
import { matchRepository } from "../../src/plan/repository.ts";

const known = ["acme/shop", "acme/shop-api", "acme/my_lib", "acme/next.js", "tools"];

test.each([
  ["Fix it in shop.", "acme/shop"],
  ["Repo:Acme/SHOP", "acme/shop"],
  ["`shop-api`, please", "acme/shop-api"],
  ["**shop**'s basket", "acme/shop"],
  ["_acme/shop_", "acme/shop"],
  ["acme/my\\_lib", "acme/my_lib"],
  ["acme/[next.js](<http://next.js>)", "acme/next.js"],
  ["[this](<https://github.com/acme/shop/pull/1>) breaks tools", "acme/shop"],
  ["https://github.com/acme/shop.git.", "acme/shop"],
  ["github.com/acme/shop?tab=readme", "acme/shop"],
  ["git@github.com:acme/shop.git", "acme/shop"],
  ["[git@github.com](<mailto:git@github.com>):acme/shop.git", "acme/shop"],
  ["ssh://git@github.com:22/acme/shop.git", "acme/shop"],
  ["acme/shop#12 and shop-api", "acme/shop"],
  ["~/dev/acme/shop", "acme/shop"],
  ["https://github.com/anyone/tools beats shop", "tools"],
  ["In shop, fix src/tools and the /tools page", "acme/shop"],
])("%s names %s", (description, repository) => {
  expect(matchRepository(description, known)).toEqual({ repository });
});

test.each([
  "",
  "other/shop",
  "workshop shopping shop-web shop.css shopé",
  "https://github.com/other/shop",
  "https://example.com/about/tools",
  "bob@shop or shop@example.com",
  "https://shop.example.com",
])("%s names none", (description) => {
  expect(matchRepository(description, known)).toEqual({ held: expect.stringContaining("no known repository") });
});

test("a tie is held, naming both", () => {
  expect(matchRepository("shop or tools", known)).toEqual({ held: expect.stringContaining("acme/shop, tools") });
  expect(matchRepository("shop", ["a/shop", "b/shop"])).toEqual({ held: expect.stringContaining("a/shop, b/shop") });
});

test("a full name wins among any bare words, in any letter case and order", () => {
  const name = fc.stringMatching(/^[a-z][a-z0-9_-]{0,8}[a-z0-9]$/);
  const form = fc.constantFrom("%", "`%`", "(%).", "https://github.com/%.git", "[x](<https://github.com/%/pull/1>)");
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1 }), form, (names, written) => {
      const entries = names.map((each) => `acme/${each}`);
      const text = `${names.join(" ")} ${written.replace("%", entries[0].toUpperCase().replaceAll("_", "\\_"))}`;
      expect(matchRepository(text, entries.toReversed())).toEqual({ repository: entries[0] });
    }),
  );
});

test("any text gives a known repository or a reason", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      const match = matchRepository(text, known);
      expect("held" in match || known.includes(match.repository)).toBe(true);
    }),
  );
});

test.each(["[", ".", "a@", "a/", "a.com", "_", "\\", "@:"])("a megabyte of %s is read", (unit) => {
  expect(matchRepository(`${unit.repeat(1e6 / unit.length)}x shop`, known)).toEqual({ repository: "acme/shop" });
});
