import fc from "fast-check";
import { expect, test } from "vitest";
import { matchRepository, repositoryNamed } from "../../src/plan/repository.ts";

const known = ["acme/shop", "acme/shop-api", "acme/api", "acme/web", "acme/my_lib", "acme/next.js", "tools"];
const PULL = "https://github.com/acme/web/pull/7";
const text = (fields) => ({
  title: "",
  description: "",
  labels: [],
  ...(typeof fields === "string" ? { description: fields } : fields),
});
const match = (fields, entries = known) => matchRepository(text(fields), entries);
const under = (fields, ...parents) => ({
  ...text(fields),
  ancestors: parents.map((parent, index) => ({ identifier: `P-${index + 1}`, ...text(parent) })),
});

test.each([
  "Repository: shop",
  "repo:Acme/SHOP",
  "REPO : shop.",
  "**Repository:** shop",
  "**Repository**: `shop`",
  "**Repo: shop**",
  "__Repo:__ _shop_",
  "`Repo: shop`",
  "* Repo: shop",
  "    - **Repo:** acme/shop",
  "1. Repo: shop (not acme/api)",
  "- [ ] Repo: shop",
  "> Repo: the shop repo",
  "## Repository: shop",
  "| Repo: | shop |",
  "Repository:\u00a0shop\\",
  "Repository: [acme/shop](<https://github.com/acme/shop>)",
  "Repository: [our store](https://github.com/acme/shop)",
  "Repository: [shop](https://wiki.example/page)",
  "Repository: <https://github.com/acme/shop.git>",
  "Repository: https://github.com/acme/shop/tree/main",
  "Repository: git@github.com:acme/shop.git",
  "**Repository:**\r\n\r\n- shop",
  "Repo: shop - the storefront",
  "Repo: shop\nRepository: acme/shop",
  "Mend it. Repo: shop",
])("the line %j beats all else", (line) => {
  const description = `Like ${PULL}, in api.\r\n${line}\r\nSee acme/web.`;
  expect(match({ title: "[acme/api] Pay", description, labels: ["repo:web"] })).toEqual({ repository: "acme/shop" });
});

test.each([
  ["Fix it in shop.", "acme/shop"],
  ["shop", "acme/shop"],
  ["Fix it in\u00a0shop", "acme/shop"],
  ["Fix it in\r\nshop.", "acme/shop"],
  ["In SHOP add a total, which calls the API twice", "acme/shop"],
  ["Mend the shop repo's tests", "acme/shop"],
  ["### Repository\n\nshop\n\n### Task", "acme/shop"],
  ["In `shop` totals are wrong", "acme/shop"],
  ["In shop-api totals are wrong", "acme/shop-api"],
  ["`shop-api`, please", "acme/shop-api"],
  ["**shop**'s basket", "acme/shop"],
  ["shop: pay button", "acme/shop"],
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
  ["https://github.com/anyone/tools beats what is in shop", "tools"],
  ["In shop, fix src/tools and the /tools page", "acme/shop"],
  [`In shop, as ${PULL} did`, "acme/shop"],
  ["https://github.com/acme/shop/. See acme/web#7, acme/api@1a2b3c4 and github.com/acme/web/blob/main/a", "acme/shop"],
  [`Port [acme/web#7](<${PULL}>) to acme/shop`, "acme/shop"],
  ["In shop:\n```yaml\nrepo: https://github.com/psf/black\nfor x in api:\n```\n    repository: nginx", "acme/shop"],
  ["Repo:\n\nMend acme/shop now", "acme/shop"],
  [{ title: "[acme/shop] Pay button", description: "calls the API twice" }, "acme/shop"],
  [{ title: "\\[Shop\\] Pay button", description: PULL }, "acme/shop"],
  [{ title: "Repository: add a cache", description: "In shop." }, "acme/shop"],
  [{ labels: ["bug", "repo:shop"], description: "acme/web" }, "acme/shop"],
  [{ labels: ["repo: acme/shop", "report"] }, "acme/shop"],
  [under(`calls the API twice, as in ${PULL}`, { labels: ["repo:shop"] }), "acme/shop"],
  [under("", PULL, "Repo: shop"), "acme/shop"],
  [under("In shop.", "Repo: web"), "acme/shop"],
  [under("acme/shop#1", PULL), "acme/shop"],
])("%j names %s", (ticket, repository) => {
  expect(match(ticket)).toEqual({ repository });
});

test.each([
  "",
  "other/shop",
  "workshop shopping shop-web shop.css shopé",
  "https://github.com/other/shop",
  "https://example.com/about/tools",
  "bob@shop or shop@example.com",
  "https://shop.example.com",
])("%j names none", (description) => {
  expect(match(description)).toEqual({ held: expect.stringContaining("no known repository. Add a line") });
});

test.each([
  ["calls the API twice", "acme/api"],
  ["a bug in the API", "acme/api"],
  ["dates are wrong in API responses", "acme/api"],
  ["It fails in web browsers", "acme/web"],
  ["Call `api` once", "acme/api"],
  ["API: it is slow", "acme/api"],
  ["## API\n\nIt is slow", "acme/api"],
  ["[web](https://example.com) is down", "acme/web"],
  ["Checkout calls shop-api twice", "acme/shop-api"],
  [under("", "The shop is slow"), "acme/shop"],
  ["Repository: shpo\n\nIn acme/web", "acme/shop"],
  ["Repository: other/web\n\nIn acme/shop", "acme/web"],
  ["Repo: web site builder", "acme/web"],
  [{ labels: ["repo:webb"], description: "acme/shop" }, "acme/web"],
])("%j is held, with the line for %s", (ticket, likely) => {
  expect(match(ticket).held).toMatch(new RegExp(`If ${likely} is meant, .* \`Repository: ${likely}\``));
});

test.each([
  ["Repo: billing\nacme/shop", '"billing", which is no known repository'],
  ["Repo:\nbilling\n\nacme/shop", '"billing"'],
  ["Repo: shop\nRepo: billing", '"billing"'],
  ["Repo: [shop](https://github.com/other/shop)", "no known repository"],
  [under(PULL, "Repo: billing"), "Parent ticket P-1's Repository line"],
  ["Repo: acme/shop acme/web", "acme/shop, acme/web"],
  ["Repo: shop, web", "acme/shop, acme/web"],
  ["Repo: shop\nRepo: web", "acme/shop, acme/web"],
  [{ labels: ["repo:web", "repo:shop"] }, "acme/shop, acme/web"],
  [{ title: "acme/web", description: "acme/shop" }, "acme/shop, acme/web"],
  ["In shop and web.", "acme/shop, acme/web"],
  [`${PULL} acme/shop#1`, "acme/shop, acme/web"],
  ["shop or tools", "acme/shop, tools"],
])("%j is held, saying %s", (ticket, reason) => {
  expect(match(ticket)).toEqual({ held: expect.stringContaining(reason) });
});

test("a name that two owners have is held", () => {
  const namesakes = ["a/shop", "b/shop"];
  for (const description of ["in shop", "Repo: shop"])
    expect(match(description, namesakes).held).toContain("a/shop, b/shop");
  expect(["shop", "B/Shop", "", "c/shop"].map((name) => repositoryNamed(name, namesakes))).toEqual([
    undefined,
    "b/shop",
    undefined,
    undefined,
  ]);
});

test("each way of naming beats all later ones, in any letter case and order", () => {
  const names = fc.uniqueArray(fc.stringMatching(/^x[a-z0-9_-]{0,8}[a-z0-9]$/), { minLength: 6, maxLength: 6 });
  fc.assert(
    fc.property(names, fc.nat(5), fc.constantFrom("\n", "\r\n\r\n"), (all, first, newline) => {
      const written = all.map((name) => name.toUpperCase().replaceAll("_", "\\_"));
      const from = (rank: number, value: string) => (first <= rank ? [value] : []);
      const description = [
        `See https://github.com/acme/${written[5]}/pull/1, which has ${all.join(" ")}`,
        ...from(3, `Do it in ${written[3]}.`),
        ...from(0, `**Repo:** ${written[0]}`),
      ].join(newline);
      const own = { title: from(2, `[acme/${written[2]}]`).join(), description, labels: from(1, `repo:${all[1]}`) };
      const entries = all.map((name) => `acme/${name}`);
      expect(match(under(own, ...from(4, entries[4])), entries.toReversed())).toEqual({ repository: entries[first] });
    }),
  );
});

test("any text gives a known repository or a reason, and a suggested line settles it", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 3 }),
    fc.constantFrom(...known, "in", "api", "\n", PULL),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const result = match(pieces.join(" "));
      if ("repository" in result) return known.includes(result.repository);
      const [, line, repository] = /`(Repository: (.*?))`/.exec(result.held);
      expect(match(`${line}\n${pieces.join(" ")}`)).toEqual({ repository });
    }),
  );
});

test.each(["[", ".", "a@", "a/", "a.com", "_", "\\", "@:", " ", "\n", "* ", "the web ", "(repo:", "repo:\n- a b\n"])(
  "a megabyte of %j is read",
  (unit) => {
    expect(match(`${unit.repeat(1e6 / unit.length)}x in shop`)).toEqual({ repository: "acme/shop" });
  },
);
