import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const PACKAGES = ["large", "old", "new", "added"];

test("with real npm, a changed lockfile fetches one package, and an agent's own dependency stays its own", async () => {
  const rig = await useRig({
    files: { ".gitignore": "node_modules\n", ".npmrc": "audit=false\nupdate-notifier=false\n" },
  });
  const { machine, probe } = rig;
  const tarballs = new Map<string, Buffer>();
  for (const name of PACKAGES) {
    const folder = `${machine.root}/${name}`;
    writeFile(`${folder}/package/package.json`, JSON.stringify({ name, version: "1.0.0" }));
    writeFile(`${folder}/package/data`, name === "large" ? "x".repeat(2e6) : name);
    await machine.run(["tar", "-czf", "packed", "package"], { cwd: folder });
    tarballs.set(name, readFileSync(`${folder}/packed`));
  }
  const downloads: string[] = [];
  const registry = createServer((request, response) => {
    const [, name, file] = request.url.split("/");
    if (!tarballs.has(name)) return response.writeHead(404).end();
    if (file === undefined)
      return response.end(
        JSON.stringify({ name, versions: { "1.0.0": { name, version: "1.0.0", dist: dist(name) } } }),
      );
    downloads.push(name);
    return response.end(tarballs.get(name));
  });
  await new Promise((resolve) => registry.listen(0, "127.0.0.1", resolve));
  machine.onDispose(() => registry.close());
  const url = `http://127.0.0.1:${registry.address().port}`;
  writeFile(`${machine.home}/.npmrc`, `registry=${url}/\n`);
  function dist(name: string) {
    const integrity = `sha512-${createHash("sha512").update(tarballs.get(name)).digest("base64")}`;
    return { tarball: `${url}/${name}/-/${name}-1.0.0.tgz`, integrity };
  }
  function push(wanted: string[], locked = wanted) {
    const manifest = (names: string[]) => ({ dependencies: Object.fromEntries(names.map((name) => [name, "1.0.0"])) });
    const entries = locked.map((name) => [
      `node_modules/${name}`,
      { version: "1.0.0", resolved: dist(name).tarball, integrity: dist(name).integrity },
    ]);
    const packages = { "": manifest(locked), ...Object.fromEntries(entries) };
    return rig.repository.push({
      "package.json": JSON.stringify({ name: "shop", ...manifest(wanted) }),
      "package-lock.json": JSON.stringify({ name: "shop", lockfileVersion: 3, packages }),
    });
  }
  async function modulesAfter(script: string) {
    const id = rig.addTicket();
    rig.script(id, [`{ ${script}; } >/dev/null; echo $(ls node_modules; git status -s) >${probe}/$CREW_TICKET`]);
    await rig.crew("run");
    await expect.poll(() => rig.probed(id), { timeout: 100_000 }).toBeTruthy();
    return [rig.probed(id), downloads.splice(0).sort().join()];
  }

  await push(["large", "old"]);
  expect(await modulesAfter("npm install added; npm uninstall large")).toEqual([
    "added old M package-lock.json M package.json",
    "added,large,old",
  ]);
  await push(["large", "new"]);
  expect(await modulesAfter(":")).toEqual(["large new", "new"]);
  const outside = await machine.run(["sh", "-c", "ls; cat new/data; wc -c <large/data"], {
    cwd: `${rig.worktree("ENG-2")}/node_modules`,
  });
  expect(outside.stdout).toBe("large\nnew\nnew2000000");
  expect(await modulesAfter("rm -rf node_modules && npm ci")).toEqual(["large new", ""]);

  await push(["large", "new", "added"], ["large", "new"]);
  const broken = rig.addTicket();
  await rig.crew("run");
  expect((await rig.crew("logs", broken)).all).toContain("in sync");
}, 300_000);
