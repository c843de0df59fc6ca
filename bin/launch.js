// Runs the bundle with a V8 code cache, which spares each start the parsing of it. Node 20 has none built in.
const fs = require("node:fs");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const bundle = join(__dirname, "../dist/main.cjs");

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function saveCache(file, script) {
  fs.mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}`;
  // Opened first, so that a read-only install does not pay for a cache that it cannot keep.
  const descriptor = fs.openSync(draft, "w", 0o644);
  fs.writeFileSync(descriptor, script.createCachedData(), { flush: true });
  fs.renameSync(draft, file);
}

const built = fs.statSync(bundle, { throwIfNoEntry: false });
if (built === undefined) {
  console.error(`crew: this copy has not been built. Run \`npm ci\` in ${dirname(__dirname)}.`);
  process.exit(1);
}

// One a command, holding only the functions that the command ran. V8 compares no more than the source's length, so
// the name tells builds apart.
const command = /^[a-z]{1,16}$/.test(process.argv[2] ?? "") ? process.argv[2] : "help";
const cacheFile = join(__dirname, `../dist/cache/${command}-${process.version}-${process.arch}-${built.ctimeMs}`);
const cachedData = attempt(() => fs.readFileSync(cacheFile));
// The build leaves only ASCII in it, which needs no decoding and stays outside the heap.
const script = new Script(fs.readFileSync(bundle).toString("latin1"), { filename: bundle, cachedData });
if (cachedData === undefined || script.cachedDataRejected) {
  process.once("exit", (code) => code === 0 && attempt(() => saveCache(cacheFile, script)));
}
script.runInThisContext()(require, bundle);
