import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "../machine.ts";

/**
 * Takes Safehouse's flags and variables, cuts the environment down as it does, and records each call. It confines
 * nothing.
 */
export function installSafehouse(machine: Machine) {
  const record = join(machine.root, "safehouse-calls.jsonl");
  machine.program(
    "safehouse",
    `#!${process.execPath}
const fs = require("node:fs");
const args = process.argv.slice(2);
const env = process.env;
const call = { workdir: env.SAFEHOUSE_WORKDIR ?? process.cwd(), profile: "", enable: [] };
const split = (text, at) => (text ?? "").split(at).filter(Boolean);
const fail = (message) => { console.error("safehouse: " + message); process.exit(1); };
call.writable = split(env.SAFEHOUSE_ADD_DIRS, ":");
call.readable = split(env.SAFEHOUSE_ADD_DIRS_RO, ":");
const pass = split(env.SAFEHOUSE_ENV_PASS, ",");
while (args[0]?.startsWith("--")) {
  const [, flag, value] = /^--([^=]*)=?(.*)$/s.exec(args.shift());
  if (flag === "") break;
  else if (flag === "workdir") call.workdir = value;
  else if (flag === "add-dirs") call.writable.push(...split(value, ":"));
  else if (flag === "add-dirs-ro") call.readable.push(...split(value, ":"));
  else if (flag === "enable") call.enable.push(...split(value, ","));
  else if (flag === "env-pass") pass.push(...split(value, ","));
  else if (flag === "append-profile") call.profile += fs.readFileSync(value, "utf8");
  else fail("unknown option --" + flag);
}
for (const path of [...call.writable, ...call.readable]) if (!fs.existsSync(path)) fail("no such path: " + path);
fs.appendFileSync(${JSON.stringify(record)}, JSON.stringify({ ...call, argv: args }) + "\\n");
const kept = ["HOME", "PATH", "TERM", "LANG", "USER", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS", ...pass];
const inner = Object.fromEntries(Object.entries(env).filter(([name]) => kept.includes(name)));
inner.APP_SANDBOX_CONTAINER_ID = "agent-safehouse";
process.exit(require("node:child_process").spawnSync(args[0], args.slice(1), { env: inner, stdio: "inherit" }).status ?? 127);
`,
  );
  return {
    calls: () =>
      readFileSync(record, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}
