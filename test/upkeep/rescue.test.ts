import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { commit, type Rig } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useUpkeepRig, worked } from "./worked-rig.ts";

const restore = async (rig: Rig, ...args: string[]) =>
  JSON.parse((await rig.crew("rescue", "restore", ...args, "--json")).stdout);
const read = (folder: string, file: string) => readFileSync(`${folder}/${file}`, "utf8");

test("brings back commits, staged and unstaged edits, untracked and ignored files, and a stash", async () => {
  const rig = await useUpkeepRig();
  const { machine, repository } = rig;
  const stash = "echo stashed >>README.md; git stash -q";
  const edits =
    "echo staged >staged.txt; git add staged.txt; echo edited >>README.md; echo new >new.txt; echo key >.env";
  const id = await worked(rig, `${commit()}; ${stash}; ${edits}`);
  expect((await rig.crew("rescue", "list")).stdout).toBe("Nothing is saved.");
  expect((await rig.crew("cleanup", id)).stdout).toContain(`crew rescue restore ${id}`);
  const listed = (await rig.crew("rescue", "list")).stdout;
  for (const what of ["commits", "uncommitted edits", "a stash", ".env"]) expect(listed).toContain(what);
  const planned = await restore(rig, id, "--dry-run");
  expect(planned.map(({ folder }) => existsSync(folder))).toEqual([false, false]);

  const [work, stashed, ...more] = await restore(rig, id.toLowerCase());

  expect([work.folder, more]).toEqual([planned[0].folder, []]);
  expect(await machine.git(work.folder, "status", "--short", "--branch", "--ignored")).toBe(
    `## ${work.branch}\n M README.md\nA  staged.txt\n?? new.txt\n!! .env`,
  );
  expect(await machine.git(work.folder, "log", "--format=%s")).toBe("Change work.txt\nStart");
  expect([read(work.folder, ".env"), read(stashed.folder, "README.md")]).toEqual(["key\n", "# shop\nstashed\n"]);
  expect(await machine.git(repository.clone, "status", "--short", "--branch")).toBe("## main...origin/main");

  writeFile(`${work.folder}/new.txt`, "mine");
  expect((await rig.crew("rescue", "restore", id)).stdout).toContain("already there");
  await rig.crew("reap", "--all");
  expect(read(work.folder, "new.txt")).toBe("mine");

  rmSync(work.folder, { recursive: true });
  const [again] = await restore(rig, id);
  expect([again.branch, read(again.folder, "new.txt")]).toEqual([`${work.branch}-2`, "new\n"]);
});

test("gives each of several rescues its own folder and its own ignored files", async () => {
  const rig = await useUpkeepRig();
  const id = rig.addTicket();
  for (const attempt of ["first", "second"]) {
    await worked(rig, `${commit("work.txt", attempt)}; echo ${attempt} >.env`, id);
    await rig.crew("cleanup", id);
    rig.linear.setStatus(id, "Todo");
  }
  const [{ refs }] = JSON.parse((await rig.crew("rescue", "list", id, "--json")).stdout);

  expect(await restore(rig, id, "--ref", refs[1].ref)).toHaveLength(1);
  const folders = await restore(rig, id);

  expect(folders.map(({ folder }) => read(folder, "work.txt") + read(folder, ".env")).sort()).toEqual([
    "first\nfirst\n",
    "second\nsecond\n",
  ]);
  expect(await rig.crew("rescue", "restore", id, "--ref", "nothing")).toMatchObject({ exitCode: 2 });
  expect(await rig.crew("rescue", "restore", "../ENG-9")).toMatchObject({ exitCode: 2 });
});

test("restores ignored files when nothing else was saved", async () => {
  const rig = await useUpkeepRig();
  const id = await worked(rig, "echo key >.env");
  await rig.crew("cleanup", id);
  const [{ folder }] = await restore(rig, id);
  expect(read(folder, ".env")).toBe("key\n");
});

test("a kept file replaces no checked-out file, and follows no link out of the folder", async () => {
  const rig = await useUpkeepRig();
  const outside = `${rig.machine.root}/bin`;
  const id = await worked(rig, `ln -s ${outside} link; ${commit()}; echo key >.env`);
  await rig.crew("cleanup", id);
  const [{ kept }] = JSON.parse((await rig.crew("rescue", "list", "--json")).stdout);
  const blocked = ["link/file", "work.txt"].map((file) => writeFile(`${kept[0].directory}/${file}`, "kept"));

  const [{ folder, notCopied }] = await restore(rig, id);

  expect([notCopied, read(folder, "work.txt")]).toEqual([blocked, "work\n"]);
  expect(readdirSync(outside)).not.toContain("file");
});

test("the age is that of the cleanup, not of the commit under the edits", async () => {
  const rig = await useUpkeepRig();
  const id = await worked(rig, `export GIT_COMMITTER_DATE=2001-01-01T00:00:00Z; ${commit()}; echo new >new.txt`);
  await rig.crew("cleanup", id);
  expect((await rig.crew("rescue", "list")).stdout).toMatch(/ \d+[sm] +uncommitted edits/);
});
