import { generateKeyPairSync, randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { readCopies } from "../../src/git/outgoing/copies.ts";
import { readDiff } from "../../src/git/outgoing/diff.ts";
import { searchOutgoing } from "../../src/git/outgoing/search.ts";
import { finderOf, fingerprintsOf } from "../../src/os/secret-search.ts";
import { writeFile } from "../support/machine.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";

const KEY = "q7Zk2Lm9Xw4Rt8Vb1c";
const token = (tail: string) => `ghp_${KEY}${KEY}${tail}`;
const pem = () =>
  generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }).toString();

async function useClone(files?: Record<string, string>) {
  const machine = useMachine();
  const repository = await createRepository(machine, "acme/shop", files);
  const clone = { path: repository.clone, env: machine.env };
  return {
    clone,
    write: (path: string, content: string | Uint8Array) => writeFile(`${clone.path}/${path}`, content),
    async sh(script: string) {
      const save = 'save() { git add -A; git commit -qm "${1:-Work}" --allow-empty; }';
      const result = await machine.run(["sh", "-ec", `${save}\n${script}`], { cwd: clone.path });
      expect(result.exitCode, result.all).toBe(0);
    },
    async search({ value = KEY, copy = [] as string[], maximumMegabytes = 50 } = {}) {
      const { files, secrets } = await readCopies(machine.host(), clone.path, copy);
      const find = finderOf(fingerprintsOf([{ what: "KEY", value }, ...secrets]));
      return searchOutgoing(clone, { head: "HEAD", published: ["origin/main"] }, { find, files, maximumMegabytes });
    },
  };
}

const places = (objections: { place: string }[]) => objections.map(({ place }) => place).sort();

test("a secret is found wherever a push would carry it, and is never named", async () => {
  const { sh, write, search } = await useClone();
  write("binary", Buffer.concat([Buffer.from([0, 255, 0xe2]), Buffer.from(KEY)]));
  write("wide", Buffer.from(`\ufeffKEY=${KEY}\r\n`, "utf16le"));
  write("seam", `${"-".repeat(1024 * 1024 - 60)}${KEY.repeat(1)}${"-".repeat(2 * 1024 * 1024)}`);
  write(
    "wrapped",
    Buffer.from(`${"x".repeat(50)}${KEY}`)
      .toString("base64")
      .replace(/.{76}/g, "$&\r\n"),
  );
  await sh(`echo ${KEY} >deleted; save; rm deleted
    echo 'hidden -diff' >.gitattributes; echo a ${KEY} >hidden; ln -s /x/${KEY} link; echo name >${KEY}.txt
    save 'Use ${KEY}'; git commit -q --allow-empty -m Author --author '${KEY} <a@example.com>'
    git checkout -qb side HEAD~; echo side >side; save; git checkout -q main
    git merge -q --no-commit side; echo b ${KEY} >merged; save
    echo c ${KEY} >replaced; save; real=$(git rev-parse HEAD:replaced)
    git replace $real $(echo harmless | git hash-object -w --stdin)`);

  const objections = await search();

  expect(places(objections)).toEqual([
    ...["binary", "deleted", "hidden", "link", "merged", "replaced", "seam", "the commit message"],
    ...["the commit's author or committer", "the name of [redacted].txt", "wide", "wrapped"],
  ]);
  expect(JSON.stringify(objections)).not.toContain(KEY);
});

test("tokens and keys that the base has are let through, and new ones are not", async () => {
  const [old, encoded] = [pem(), Buffer.from(token("1")).toString("base64")];
  const { sh, write, search } = await useClone({
    docs: `${token("0")} swordfish\n`,
    "old.pem": old,
    k8s: `a: ${encoded}\n`,
  });
  write("fixture.json", JSON.stringify({ old, token: token("0"), word: "swordfish" }));
  await sh("echo more >>docs; echo b: c >>k8s; git mv old.pem moved.pem; save");
  expect(await search({ value: "swordfish" })).toEqual([]);

  write("new.json", JSON.stringify({ key: pem() }));
  write("secret.yml", `key: ${Buffer.from(pem()).toString("base64")}`);
  await sh(`echo ${token("2")} >>docs; save`);
  const found = await search({ value: "swordfish" });
  expect(found.map(({ place, what }) => `${place}: ${what}`)).toEqual([
    "docs: a GitHub token",
    "new.json: a private key",
    "secret.yml: a private key",
  ]);

  await sh(`git commit -q --amend -m Again; echo last >>docs; save`);
  expect((await search({ value: "swordfish" })).map(({ id }) => id)).toEqual(found.map(({ id }) => id));
});

test("copied files are known by their path, their content and their values", async () => {
  const { sh, write, search } = await useClone({ ".gitignore": "local/\n" });
  write("local/.env", "\ufeffDB_PASSWORD=Tr0ub4dor\r\nPORT=3000\r\nHOST=localhost\r\n");
  write("local/store.p12", Buffer.from([0, ...Buffer.from("a binary key store")]));
  write("local/small", "1");
  await sh(`cp local/store.p12 renamed; echo 'connect("Tr0ub4dor")' >db.js; echo localhost:3000 >fine; printf 1 >one
    git add -f local/small; save; git rm -q --cached local/small; save`);
  expect(places(await search({ copy: ["local/**"] }))).toEqual(["db.js", "local/small", "renamed"]);
});

test("a large file is an objection unless it is in LFS, whose contents are searched or fail the search", async () => {
  const { sh, search, clone } = await useClone();
  await sh(`git lfs install --local; git lfs track '*.bin'
    head -c 1048576 /dev/zero >fits; head -c 1048577 /dev/zero >over; cp over big.bin; echo ${KEY} >key.bin
    save; rm over; save`);
  expect(await search({ maximumMegabytes: 1 })).toMatchObject([
    { kind: "large", place: "over", what: "1.1 MB, over the limit of 1 MB" },
    { kind: "secret", place: "key.bin" },
  ]);
  rmSync(`${clone.path}/.git/lfs/objects`, { recursive: true });
  await expect(search()).rejects.toThrow("the LFS content of big.bin");
});

test("a damaged object fails the search, and objections past the cap are counted", async () => {
  const { sh, search } = await useClone();
  await sh(`for n in $(seq 40); do echo $n ${KEY} >file$n; done; save`);
  const objections = await search();
  expect([objections.length, objections.at(-1)?.what]).toEqual([30, "11 more secrets or large files"]);
  await sh(`blob=.git/objects/$(git rev-parse HEAD:file1 | sed 's,..,&/,'); rm -f $blob; echo junk >$blob`);
  await expect(search()).rejects.toThrow();
});

test("no attribute, setting or NUL hides a change from the diff, and a binary file takes none of its room", async () => {
  const { sh, write, clone } = await useClone({ ".gitattributes": "*.js -diff\n*.lock binary\n" });
  write("a.png", Buffer.from(Array.from({ length: 300_000 }, (_, index) => (index * 7) % 256)));
  write("nul.ts", "// \0\nrunThird();\n");
  await sh(`echo 'runFirst()' >b.js; echo 'runSecond()' >c.lock; git config diff.ignoreSubmodules all; git add -A
    git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git commit -qm Work`);

  const { text, cut } = await readDiff(clone, "origin/main", "HEAD", 2000);

  expect(cut).toBe(false);
  for (const part of ["and b/a.png differ", "+runFirst()", "+runSecond()", "+runThird()", "+Subproject commit"]) {
    expect(text).toContain(part);
  }
  const start = await readDiff(clone, "origin/main", "HEAD", 300);
  expect([start.cut, text.startsWith(start.text), start.text.at(-1)]).toEqual([true, true, "\n"]);
  await expect(readDiff(clone, "f".repeat(40), "HEAD", 300)).rejects.toThrow("bad object");
});

test("a secret or a copied file is found inside archives, and one that cannot be opened is objected to", async () => {
  const { sh, write, search } = await useClone({ ".gitignore": "store.jks\n" });
  const padded = Buffer.from(`${"filler ".repeat(99)}${KEY}`);
  const keystore = randomBytes(300);
  write("store.jks", keystore);
  write("trace.bin", zipSync({ "clean.txt": Buffer.from("clean"), "inner.jar": zipSync({ log: gzipSync(padded) }) }));
  write("keys.zip", zipSync({ renamed: keystore }));
  write("log.gz", gzipSync(padded));
  write("clean.docx", zipSync({ "word/document.xml": Buffer.from("<w/>"), empty: Buffer.alloc(0) }));
  write("cut.gz", gzipSync(padded).subarray(0, 30));
  write("dump.xz", Buffer.from("fd377a585a000004", "hex"));
  write("bomb.gz", Buffer.concat(Array(300).fill(gzipSync(Buffer.alloc(2 ** 20)))));
  write(
    "deep.gz",
    Array.from({ length: 7 }).reduce<Buffer>((inner) => gzipSync(inner), padded),
  );
  await sh("tar czf backup.tgz .gitignore log.gz; tar czf clean.tgz .gitignore clean.docx; rm log.gz; save");

  const objections = await search({ copy: ["store.jks"] });

  const unsearched = ", which cannot be searched for secrets";
  expect(Object.fromEntries(objections.map(({ place, what }) => [place, what]))).toEqual({
    "trace.bin": "KEY",
    "backup.tgz": "KEY",
    "keys.zip": "the content of store.jks, which was copied from the clone",
    "cut.gz": `a damaged or encrypted gzip archive${unsearched}`,
    "dump.xz": `an archive in xz format${unsearched}`,
    "bomb.gz": `a gzip archive of over 256 MB when unpacked${unsearched}`,
    "deep.gz": `archives nested over 6 deep${unsearched}`,
  });
});

test("settings are read whole, however many other files are copied with them", async () => {
  const { sh, write, search } = await useClone({ ".gitignore": "local\n" });
  for (let index = 0; index < 600; index++) write(`local/data/${index}.csv`, `row ${index}\n`);
  write(
    "local/zone/settings.json",
    JSON.stringify({ notes: Array(30_000).fill("a note"), apiKey: `${KEY}z` }, null, 1),
  );
  await sh(`echo ${KEY}z >leak.txt; save`);

  expect(places(await search({ value: "something-else", copy: ["local/**"] }))).toEqual(["leak.txt"]);
});
