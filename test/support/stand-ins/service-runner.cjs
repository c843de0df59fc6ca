// Runs what a systemd unit or a launchd plist says. Arguments: a file for its state, then `stop`, or `start <file>`.
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");

const [stateFile, verb, file] = process.argv.slice(2);

function readUnit(text) {
  const words = (key) =>
    (
      text
        .match(new RegExp(`^${key}=.*`, "gm"))
        .join()
        .match(/"[^"]*"/g) ?? []
    ).map((word) => JSON.parse(word));
  const env = Object.fromEntries(words("Environment").map((pair) => pair.split(/=(.*)/s)));
  // This variable stands for the control group, as a tmux server keeps it.
  return { argv: words("ExecStart"), env: { ...env, INVOCATION_ID: "1", XDG_STAND_IN_UNIT: "service" } };
}

function readPlist(text) {
  const argv = [...text.matchAll(/^ {4}<string>(.*)<\/string>/gm)].map(([, word]) => word);
  const variables = [...text.matchAll(/^ {4}<key>(.*)<\/key><string>(.*)<\/string>/gm)].map((found) => found.slice(1));
  return { argv, env: { ...Object.fromEntries(variables), NODE_OPTIONS: process.env.NODE_OPTIONS } };
}

function stop({ pid, env }) {
  const isRunning = () => /^\s*[^Z\s]/.test(spawnSync("/bin/ps", ["-o", "stat=", "-p", pid]).stdout);
  if (isRunning()) process.kill(pid);
  while (isRunning()) spawnSync("sleep", ["0.05"]);
  // tmux 3.7 makes each pane PartOf= its server's unit, so they stop with it whatever its KillMode.
  const tmux = (...args) => String(spawnSync("tmux", args, { env }).stdout);
  if (tmux("show-environment", "-g", "XDG_STAND_IN_UNIT").includes("=service")) {
    for (const pane of tmux("list-panes", "-a", "-F", "#{pane_id}").match(/.+/g) ?? []) tmux("kill-pane", "-t", pane);
  }
  fs.rmSync(stateFile);
}

if (fs.existsSync(stateFile)) stop(JSON.parse(fs.readFileSync(stateFile, "utf8")));
if (verb === "start") {
  const { argv, env } = (file.endsWith(".plist") ? readPlist : readUnit)(fs.readFileSync(file, "utf8"));
  const child = spawn(argv[0], argv.slice(1), { env, detached: true, stdio: "ignore" });
  fs.writeFileSync(stateFile, JSON.stringify({ pid: child.pid, env }));
  child.unref();
}
