import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Machine } from "../machine.ts";

const SEATBELT = fileURLToPath(new URL("seatbelt.cjs", import.meta.url));

/** Lists the listening sockets as macOS does. */
const NETSTAT = `#!/bin/sh
echo 'Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)'
awk '$4 == "0A" { print substr($2, index($2, ":") + 1) }' /proc/net/tcp* | while read -r port; do
  printf 'tcp4       0      0  127.0.0.1.%d         *.*                    LISTEN\\n' "0x$port"
done
`;

/**
 * Takes Safehouse's flags and variables, cuts the environment down as it does, and records each call. Like Safehouse,
 * it stays as the parent of its command. With `confines`, Node programs are held to its grants and the appended profiles.
 */
export function installSafehouse(machine: Machine, { confines = false } = {}) {
  if (process.platform === "linux") machine.program("netstat", NETSTAT);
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
const rule = (text, filter, paths) => paths.map((path) => "(" + text + " (" + filter + " " + JSON.stringify(path) + "))\\n").join("");
const writable = [call.workdir, ...call.writable].filter(Boolean);
const above = (path) => path.split("/").slice(1).map((_, index, parts) => "/" + parts.slice(0, index).join("/"));
if (${confines}) {
  inner.NODE_OPTIONS = "--require " + ${JSON.stringify(SEATBELT)};
  inner.STAND_IN_PROFILE = [
    "(allow network-outbound)\\n(allow file-read*)\\n",
    rule("allow file-write*", "subpath", ["/tmp", "/dev"]),
    rule("deny file-read* file-write*", "subpath", [env.HOME]),
    rule("allow file-read*", "literal", [env.HOME + "/.npmrc", ...[...writable, ...call.readable].flatMap(above)]),
    rule("allow file-read*", "subpath", call.readable),
    rule("allow file-read* file-write*", "subpath", writable),
    call.profile,
  ].join("");
}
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
