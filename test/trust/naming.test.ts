import { expect, test } from "vitest";
import { createRepository } from "../support/repository.ts";
import { useRig } from "../support/use-rig.ts";

const workspace = { knownRepositories: ["acme/shop", "acme/api", "acme/web"] };
const PULL = "https://github.com/acme/web/pull/7";

test("a ticket is worked in the repository that it names, and held with a suggestion when that is in doubt", async () => {
  const rig = await useRig({ config: { workspace } });
  await createRepository(rig.machine, "acme/api");
  const parent = rig.addTicket({ description: "", labels: ["Repo/shop"], status: "Backlog" });
  const named = [
    rig.addTicket({ title: "[acme/shop] Pay button", description: "calls the API twice" }),
    rig.addTicket({ description: `Repository: shop\n\nAs in [this](<${PULL}>)` }),
    rig.addTicket({ description: `See ${PULL}`, parent }),
  ];
  const doubtful = rig.addTicket({ description: "Checkout calls the API twice" });
  const unknown = rig.addTicket({ description: "**Repo:** billing\n\nLike acme/shop" });

  await rig.crew("run");
  expect(named.map((id) => rig.record(id).repository)).toEqual(["acme/shop", "acme/shop", "acme/shop"]);
  expect([rig.record(doubtful), rig.record(unknown)]).toEqual([undefined, undefined]);
  expect(rig.linear.comments(unknown)[0].body).toContain('"billing", which is no known repository');

  const [, line] = /add the line `(.*?)`/.exec(rig.linear.comments(doubtful)[0].body);
  rig.linear.update(doubtful, { description: `Checkout calls the API twice\n\n${line}` });
  await rig.crew("run");
  expect(rig.record(doubtful).repository).toBe("acme/api");
});

test("crew new follows the same rules", async () => {
  const rig = await useRig({ config: { workspace } });
  const draft = (...args: string[]) => rig.crew("new", "--dry-run", ...args);
  const [chosen, fenced, doubtful, contrary] = await Promise.all([
    draft("--repo", "shop", "Do as acme/web does"),
    draft("In shop:\n```\nleft open"),
    draft("It calls the API twice"),
    draft("--repo", "shop", "Repo: web"),
  ]);
  expect(chosen.stdout).toContain("Do as acme/web does\n\nRepository: acme/shop");
  expect(fenced.stdout).toContain("Repository: acme/shop\n\nIn shop:\n```");
  expect(doubtful.stderr).toMatch(/Repository: acme\/api.*--repo/s);
  expect(contrary.stderr).toContain("does not name acme/shop");
});
