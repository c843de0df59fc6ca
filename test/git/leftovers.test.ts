import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type ListedFile, parseListings } from "../../src/git/leftovers/listing.ts";
import { bulkyOf, piecesOf } from "../../src/git/leftovers/select.ts";
import listing from "../../src/git/leftovers/sh/listing.sh";
import { createRepository } from "../support/repository.ts";
import { useRig } from "./rig.ts";

async function made() {
  const rig = await useRig();
  await rig.create();
  const note = (moment: string) =>
    rig.shell(rig.worktree.path, `${listing.text}\nlist_tree ${moment} | gzip >>"${rig.paths.control}/git/installs"`);
  async function install(script: string, { ends = true } = {}) {
    await note("before");
    await rig.agent(`mkdir -p node_modules; cd node_modules; ${script}`);
    if (ends) await note("after");
  }
  const kept = async () => {
    expect((await rig.remove()).leftBecause).toBeUndefined();
    return existsSync(rig.keepDir) ? rig.shell(rig.keepDir, "find . ! -type d | sort | xargs") : "";
  };
  return { ...rig, install, kept };
}

test("a second install does not make a person's files its own", async () => {
  const rig = await made();
  await rig.install("echo 1 | tee a b c");
  await rig.person("echo mine | tee .env node_modules/b node_modules/mine node_modules/old");
  await rig.install("echo 2 | tee -a a d ../.env; mv old moved");
  expect(await rig.kept()).toBe("./.env ./node_modules/b ./node_modules/mine ./node_modules/moved");
});

test("an install that was cut short, or whose record is damaged, vouches for nothing", async () => {
  const rig = await made();
  await rig.install("touch a", { ends: false });
  await rig.install("touch b");
  expect(await rig.kept()).toBe("./node_modules/a");
  const other = await made();
  await other.install("touch a");
  await other.shell(other.paths.control, "truncate -s -9 git/installs");
  expect(await other.kept()).toBe("./node_modules/a");
});

test("a clone's file counts only if it is a true copy, and an unreadable folder is not passed over", async () => {
  const rig = await made();
  await rig.agent("mkdir -p node_modules/shut; cd node_modules; echo 1 | tee same other linked shut/in; chmod 0 shut");
  await rig.inClone(`mkdir node_modules; cd node_modules; echo 1 >same; echo 2 >other
    ln -s "${rig.worktree.path}/node_modules/linked" .`);
  expect(await rig.kept()).toBe("./node_modules/linked ./node_modules/other ./node_modules/shut/in");
  await rig.shell(rig.keepDir, "chmod -R u+w .");
});

test("a submodule's ignored files are kept, and its own are not", async () => {
  const rig = await useRig();
  const library = await createRepository(rig.machine, "library", { "lib.c": "", ".gitignore": "build\n" });
  await rig.inClone("git config --global protocol.file.allow always");
  await rig.shell(
    rig.repository.upstream,
    `git submodule -q add "${library.clone}" lib; git commit -qm lib; git push -q`,
  );
  await rig.create();
  await rig.agent("mkdir lib/build; echo notes >lib/build/notes");
  expect((await rig.remove()).keptFiles).toEqual([`${rig.keepDir}/lib/build/notes`]);
});

test("a large directory with no record of an install moves as one, and is bulky", async () => {
  const rig = await made();
  const modules = `${rig.worktree.path}/node_modules`;
  mkdirSync(modules);
  for (let index = 0; index < 5001; index += 1) writeFileSync(`${modules}/${index}`, "");
  const { ino } = statSync(modules);
  expect((await rig.remove()).kept).toMatchObject([{ fileCount: 5001, bulky: { fileCount: 5001 } }]);
  expect(statSync(`${rig.keepDir}/node_modules`).ino).toBe(ino);
});

test("without a place to keep them, ignored files just go", async () => {
  const rig = await made();
  await rig.agent("echo built >.env");
  expect(await rig.worktrees.remove(rig.worktree)).toEqual({ saved: [], keptFiles: [], leftBecause: undefined });
  expect(existsSync(rig.worktree.path)).toBe(false);
});

const RUNS = { seed: 11, numRuns: 200 };
const pathOf = (name: fc.Arbitrary<string>) =>
  fc.array(name, { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));

test("a listing gives back any name", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a. |\n\xe9-1"), minLength: 1 });
  fc.assert(
    fc.property(fc.array(pathOf(name)), (paths) => {
      const entries = paths.map((path) => `-rw-r--r-- 3 1 77 1.5|2.5| ./${path}//\n`);
      const [{ word, files }] = parseListings(`start//\n${entries.join("")}now//\n`);
      expect([word, files.map(({ path }) => path)]).toEqual(["now", paths]);
    }),
    RUNS,
  );
});

test("the pieces hold exactly the files to keep, and what stays for good is within its allowance", () => {
  const file = fc.record({ folder: pathOf(fc.constantFrom("a", "b", "build")), size: fc.nat(2e7), keep: fc.boolean() });
  fc.assert(
    fc.property(fc.array(file, { maxLength: 40 }), (picks) => {
      const all = picks.map(
        ({ folder, size }, index) => ({ path: `${folder}/${index}`, size, type: "-" }) as ListedFile,
      );
      const kept = all.filter((_, index) => picks[index].keep);
      const pieces = piecesOf(all, kept);
      expect(all.filter(({ path }) => pieces.some((piece) => `${path}/`.startsWith(`${piece.path}/`)))).toEqual(kept);
      const bulky = bulkyOf(pieces);
      const small = kept.filter((each) => !bulky.includes(each));
      expect(small.reduce((sum, { size }) => sum + size, 0)).toBeLessThanOrEqual(50 * 2 ** 20);
    }),
    RUNS,
  );
});
