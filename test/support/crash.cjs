// Loaded into crew with --require. Kills its whole process group just after a side effect: a file replaced, a
// process ended or a request answered. CRASH_AFTER=n picks the nth. CRASH_SEEN=file picks the first whose kind is
// not yet in that file, and adds it.
const childProcess = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");

const { CRASH_AFTER, CRASH_SEEN } = process.env;
let count = 0;

function isNew(kind) {
  if (fs.readFileSync(CRASH_SEEN, "utf8").split("\n").includes(kind)) return false;
  fs.appendFileSync(CRASH_SEEN, `${kind}\n`);
  return true;
}

function effect(kind) {
  count += 1;
  if (CRASH_SEEN ? isNew(kind) : count === Number(CRASH_AFTER)) process.kill(0, "SIGKILL");
}

const load = (path) => (fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : {});
/** The parts of a record whose fields each count as a kind of change. */
const PARTS = ["attempt", "checking", "reported", "checkouts", "0", "delivery"];
const changedKeys = (before = {}, after = {}) =>
  Object.keys({ ...before, ...after })
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .flatMap((key) => (PARTS.includes(key) ? [key, ...changedKeys(before[key], after[key])] : key));
const general = (text) => text.replace(/crew-\w+|eng-\d+|[0-9a-f]{8,}|\d+/gi, "");

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  const isRecord = /\/runs\/[^/]*\.json$/.test(to);
  const before = isRecord ? load(to) : {};
  renameSync(from, to);
  if (!isRecord) return effect(`file ${general(to.split("/").at(-1))}`);
  const after = load(to);
  const { state, launch, jobs } = { ...after, ...after.attempt };
  effect(
    `record ${state.name ?? state} ${launch?.phase} ${jobs.map(({ kind }) => kind)} ${changedKeys(before, after)}`,
  );
};

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const words = general([program, ...args].join(" "));
  const kind = `process ${program.split("/").at(-1)} ${createHash("sha1").update(words).digest("hex").slice(0, 8)}`;
  return spawn(program, args, options).once("exit", () => effect(kind));
};

const { end } = http.ClientRequest.prototype;
http.ClientRequest.prototype.end = function (body, ...rest) {
  const kind = /issueUpdate|commentCreate|commentUpdate|attachment/.exec(String(body))?.[0] ?? "query";
  this.prependOnceListener("response", () => effect(`request ${kind}`));
  return end.call(this, body, ...rest);
};
