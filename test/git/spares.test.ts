import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { commit, useRig } from "./rig.ts";

const PROJECT = { "src/a": "a\n", "src/b": "b\n" };

async function useSpares(options = {}) {
  const rig = await useRig({ name: "acme/shop", files: PROJECT, ...options });
  const spares = await rig.worktrees.spares();
  const base = () => spares.fetchBase(rig.repository.name);
  return {
    ...rig,
    spares,
    base,
    make: async () =>
      spares.make({
        repository: rig.repository.name,
        base: await base(),
        token: "spare",
        stop: new AbortController().signal,
      }),
    take: async (worktree = rig.worktree) => (await rig.worktrees.create(worktree, await base(), true)).fromSpare,
  };
}

test.each(["auto", "none"])("a spare is moved in and switched to the fresh base (sandbox %s)", async (kind) => {
  const rig = await useSpares({ kind });
  const made = await rig.make();
  expect(await rig.spares.isCurrent(made, await rig.base())).toBe(true);
  const { ino } = statSync(`${made.path}/files/src/a`);
  expect(await rig.spares.list()).toEqual([made]);
  expect(await rig.inClone("git worktree list | grep -c .; git for-each-ref | grep -c .; ls -A ..")).toBe("1\n3\nshop");
  await rig.shell(rig.repository.upstream, "git rm -q src/b");
  const tip = await rig.repository.push({ "src/c": "c\n" });
  await rig.inClone("git gc -q --prune=now");

  expect(await rig.take()).toBe(true);

  expect(statSync(`${rig.worktree.path}/src/a`).ino).toBe(ino);
  expect(await rig.agent("git rev-parse HEAD; git status -s; cat src/*")).toBe(`${tip}\na\nc`);
  await rig.agent(commit("work"));
  expect((await rig.remove()).saved).toMatchObject([{ what: "commits" }]);
  await expect.poll(() => rig.spares.list()).toEqual([]);
});

test.each([
  ["the attributes changed", (rig) => rig.repository.push({ ".gitattributes": "* text eol=crlf" })],
  ["git's line endings changed", (rig) => rig.inClone("git config core.autocrlf true")],
  ["its files are gone", (_, { path }) => rmSync(`${path}/files`, { recursive: true })],
  ["its index is damaged", (rig, { path }) => rig.shell(path, "echo damaged >index")],
  ["it was never finished", (_, { path }) => renameSync(`${path}/ready`, `${path}/almost`)],
  ["the branch exists", (rig) => rig.inClone("git branch jo-eng-1")],
  [
    "its commit was rewritten and collected",
    async (rig) => {
      await rig.shell(rig.repository.upstream, "git commit -q --amend -m other; git push -qf");
      await rig.inClone(
        "git fetch -q; git reset -q --hard @{u}; git reflog expire --all --expire=now; git gc -q --prune=now",
      );
    },
  ],
])("the checkout is an ordinary one when %s", async (_, spoil) => {
  const rig = await useSpares();
  await spoil(rig, await rig.make());
  expect(await rig.take()).toBeUndefined();
  expect(await rig.agent("git status -s --ignored; ls src")).toBe("a\nb");
});

test("a tracked file that has gone from a spare is noticed by a watch, and put back by a launch", async () => {
  const rig = await useSpares();
  const made = await rig.make();
  rmSync(`${made.path}/files/src/a`);
  expect(await rig.spares.isCurrent(made, await rig.base())).toBe(false);
  expect(await rig.take()).toBe(true);
  expect(await rig.agent("git status -s; cat src/a")).toBe("a");
});

test("four launches at once share out two spares", async () => {
  const rig = await useSpares();
  await Promise.all([rig.make(), rig.make()]);
  const places = [1, 2, 3, 4].map((n) => rig.worktrees.locate(rig.repository.name, `eng-${n}`));
  const taken = await Promise.all(places.map((place) => rig.take(place)));
  expect(taken.filter(Boolean)).toHaveLength(2);
  for (const { path } of places) expect(await rig.shell(path, "git status -s; cat src/a")).toBe("a");
});

test.each(
  [1, 2].flatMap((nth) => [
    [nth, "before"],
    [nth, "after"],
  ]),
)("a kill at move %i, %s it, still gives a whole worktree", async (nth, when) => {
  const rig = await useSpares();
  await rig.make();
  const count = `${rig.machine.root}/moves`;
  const mv = rig.machine.program(
    "mv",
    `#!/bin/sh\necho >>${count}; [ $(wc -l <${count}) = ${nth} ] || exec /bin/mv "$@"
      ${when === "after" ? '/bin/mv "$@"' : ""}\nkill -9 $PPID`,
  );
  await expect(rig.take()).rejects.toThrow();
  rmSync(mv);
  expect(await rig.take()).toBeUndefined();
  expect(await rig.agent("git status -s; cat src/a")).toBe("a");
  const left = await rig.spares.list();
  expect(left).toMatchObject([{ state: "unfinished" }]);
  expect(await rig.spares.remove(left[0])).toBe(true);
  expect(await rig.spares.list()).toEqual([]);
});

test("with the state directory on another file system, the files wait beside the clone, hidden", async () => {
  const rig = await useSpares();
  rig.machine.program("ln", '#!/bin/sh\n[ "$1" != repository ] && exec /bin/ln "$@"');
  const beside = () => readdirSync(dirname(rig.repository.clone)).sort();
  await rig.make();
  const second = await rig.make();
  expect(beside()).toEqual([expect.stringMatching(/^\.crew-spare-/), expect.stringMatching(/^\.crew-spare-/), "shop"]);
  await rig.spares.remove(second);
  expect(await rig.take()).toBe(true);
  await expect.poll(beside).toEqual(["shop", "shop-eng-1"]);
});
