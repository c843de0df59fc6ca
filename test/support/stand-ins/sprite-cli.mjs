// Stands in for the `sprite` CLI. Its API is in sprite.ts; commands run on this machine, in the Sprite's own HOME.
import { spawn, spawnSync } from "node:child_process";
import { request } from "node:http";
import { parseArgs } from "node:util";

const VALUE = { type: "string" };
const FLAG = { type: "boolean" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sprite: { ...VALUE, short: "s" },
    comment: VALUE,
    tty: FLAG,
    "no-port-forward": FLAG,
    "skip-console": FLAG,
  },
});
const [verb, ...rest] = positionals;
const sprites = `${process.env.SPRITES_API_URL}/v1/sprites`;

// The same code as a command that failed with 1.
function fail(message) {
  console.error(`Error: ${message}`);
  process.exit(1);
}

/** Resolves with the first line of the answer. A session's answer stays open for as long as the link does. */
function call(method, url, body) {
  return new Promise((resolve) => {
    request(url, { method }, (response) => {
      response.on("error", () => fail("connection lost"));
      response.once("data", (line) => (response.statusCode < 300 ? resolve(JSON.parse(line)) : fail(line)));
    })
      .on("error", (error) => fail(error.message))
      .end(JSON.stringify(body));
  });
}

function runHere([program, ...args], options) {
  process.exit(spawnSync(program, args, { stdio: "inherit", ...options }).status ?? 1);
}

if (verb === "create") {
  if (!values["skip-console"]) fail("this would open a console");
  await call("POST", sprites, { name: rest[0] });
  process.exit(0);
}
if (!values.sprite) fail("no sprite selected");
const sprite = `${sprites}/${values.sprite}`;

if (verb === "api") {
  runHere(["curl", ...rest.slice(1), `${sprite}${rest[0]}`]);
} else if (verb === "checkpoint" && rest[0] === "create") {
  console.log(`Checkpoint created: ${(await call("POST", `${sprite}/checkpoint`, { comment: values.comment })).id}`);
} else if (verb === "sessions" && rest[0] === "attach") {
  const { env, terminals } = await call("GET", sprite);
  runHere([...terminals, "attach-session", "-t", `=${rest[1]}`], { env: { ...env, TERM: process.env.TERM } });
} else if (verb === "exec") {
  if (!values["no-port-forward"]) fail("this would open the command's ports on the local machine");
  const query = new URLSearchParams([...rest.map((word) => ["cmd", word]), ["tty", `${values.tty === true}`]]);
  const { id, env, terminals, dropsOutput } = await call("POST", `${sprite}/exec?${query}`);
  if (values.tty) {
    // A tmux server of the stand-in's own is what lets a terminal session outlive its client.
    const session = [
      ...terminals,
      "set",
      "-s",
      "exit-empty",
      "off",
      ";",
      "new-session",
      "-s",
      id,
      "env",
      "-u",
      "TMUX",
      ...rest,
    ];
    runHere(session, { cwd: env.HOME, env: { ...env, TERM: process.env.TERM } });
  }
  const child = spawn(rest[0], rest.slice(1), { cwd: env.HOME, env, detached: true });
  child.stdin.on("error", () => {});
  process.stdin.pipe(child.stdin);
  // As reported of the real one: of more than 512 KB for one request, some is dropped without a word.
  let burst = 0;
  process.stdin.on("data", () => {
    burst = 0;
  });
  child.stdout.on("data", (chunk) => {
    const [from, to] = [512 * 1024 - burst, 522 * 1024 - burst].map((at) => Math.max(0, at));
    burst += chunk.length;
    process.stdout.write(dropsOutput ? Buffer.concat([chunk.subarray(0, from), chunk.subarray(to)]) : chunk);
  });
  child.stderr.pipe(process.stderr, { end: false });
  child.on("error", () => process.exit(127));
  child.on("close", (code) => process.stdout.write("", () => process.exit(code ?? 128)));
} else {
  process.exit(2);
}
