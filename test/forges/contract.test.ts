import { describe, expect, test } from "vitest";
import { openForge } from "../../src/adapters/forges/registry.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";
import { FORGE_SERVERS, pushWork } from "./forges.ts";

describe.each(Object.entries(FORGE_SERVERS))("%s", (_, start) => {
  async function setUp() {
    const machine = useMachine();
    const repository = await createRepository(machine);
    const server = await start(machine, repository);
    const forge = await openForge(machine.host());
    const located = await forge.locate(server.remoteUrl);
    const push = (text: string) => pushWork(machine, repository, text);
    const commit = await push("first");
    const request = { branch: "work", commit, base: "main", title: "@/etc/hosts $(id)", body: 'It "works" `now` ✓' };
    const ref = await forge.open(located, request);
    const look = async () => (await forge.follow([ref])).get(ref.url);
    return { repository, server, forge, located, push, request, ref, look };
  }

  test("locates its own remotes, by their web address too, and no others", async () => {
    const { forge, located } = await setUp();
    expect(located).toMatchObject({ owner: "acme", name: "shop" });
    expect(await forge.locate(`https://${located.host}/acme/shop`)).toEqual(located);
    for (const other of ["https://example.invalid/acme/shop.git", "/srv/acme/shop.git"]) {
      expect(await forge.locate(other)).toBeUndefined();
    }
  });

  test("opens one draft however often it is asked, and updates only its own part of the body", async () => {
    const { server, forge, located, request, ref } = await setUp();
    const [{ title, body, isDraft }] = await server.pullRequests();
    expect([title, body, isDraft]).toEqual([request.title, expect.stringContaining(request.body), true]);
    await server.editBody(ref, `${body}\nA note`);
    expect(await forge.open(located, { ...request, body: "Newer" })).toEqual(ref);
    expect(await server.pullRequests()).toMatchObject([
      { body: expect.stringMatching(/^(?!.*works).*Newer.*A note$/s) },
    ]);
  });

  test("adopts a pull request that has merged the commit, and not one that was closed", async () => {
    const { server, forge, located, request, ref, look } = await setUp();
    await server.close(ref);
    expect(await look()).toMatchObject({ state: "closed" });
    const second = await forge.open(located, request);
    expect(second.number).not.toBe(ref.number);
    await server.merge(second);
    expect(await forge.open(located, request)).toEqual(second);
    expect((await forge.follow([second])).get(second.url)).toMatchObject({ state: "merged", head: request.commit });
    expect(await forge.open(located, { ...request, commit: "f".repeat(40), continues: second })).toEqual(second);
  });

  test("gives the failing checks of the head's latest attempts, with their logs", async () => {
    const { server, forge, located, push, ref, look } = await setUp();
    await server.setCheck(ref, { name: "old", passed: false });
    const head = await push("second");
    for (const passed of [false, true]) await server.setCheck(ref, { name: "flaky", passed });
    await server.setCheck(ref, { name: "test", passed: false, log: "one\n\x1b[31mFAIL\x1b[0m cart" });
    const seen = await look();
    expect(seen).toMatchObject({ state: "open", head, conflicting: false, failingChecks: [{ name: "test" }] });
    expect(await forge.checkLog(located, seen.failingChecks[0])).toMatch(/one\nFAIL cart$/);
  });

  test("passes on no stranger's words and no resolved thread, and sees a conflict", async () => {
    const { repository, server, ref, look } = await setUp();
    await server.comment(ref, "Rename it");
    await server.comment(ref, "From a stranger", { stranger: true });
    await server.comment(ref, "Done with", { resolved: true });
    await repository.push({ "README.md": "other" });
    expect(await look()).toMatchObject({
      conflicting: true,
      comments: [{ text: "Rename it", path: "README.md", line: 1 }],
    });
  });

  test("leaves out what it cannot read, and rejects only when there is nothing to tell", async () => {
    const { server, forge, located, ref, look } = await setUp();
    const missing = { ...ref, number: 99, url: "missing" };
    const elsewhere = { ...ref, repository: { ...located, host: "example.invalid" }, url: "elsewhere" };
    expect([...(await forge.follow([missing, elsewhere, ref])).keys()]).toEqual([ref.url]);
    await expect(forge.follow([elsewhere])).rejects.toThrow("no login for example.invalid");
    await server.stop();
    await expect(look()).rejects.toMatchObject({ kind: "unavailable" });
  });

  test("checks write access, with a remedy, and asks no server when offline", async () => {
    const { server, forge, located } = await setUp();
    const results = async (offline = false) =>
      new Set((await forge.check([located], { offline })).map(({ result }) => result));
    expect([await forge.check([]), await results()]).toEqual([[], new Set(["pass"])]);
    await server.makeReadOnly(located);
    expect(await forge.check([located])).toContainEqual(
      expect.objectContaining({ result: "fail", remedy: expect.any(String) }),
    );
    await server.stop();
    expect([await results(true), (await results()).has("warn")]).toEqual([new Set(["pass"]), true]);
  });
});
