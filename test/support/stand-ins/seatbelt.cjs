// Holds a Node program to a sandbox profile, of which the last rule that matches decides. It knows only the forms of
// rule that crew writes, and only the commonest calls.
const fs = require("node:fs");
const net = require("node:net");
const { resolve } = require("node:path");

const RULE = /^\((allow|deny) ([^()]+?)(?: \((subpath|literal|remote ip) (".*")\))?\)$/;
const rules = process.env.STAND_IN_PROFILE.match(/.+/g).map((line) => {
  const [, verdict, operations, filter, text] = RULE.exec(line);
  const value = text && JSON.parse(text).replace(/^\/private/, "");
  return { verdict, operations: operations.split(" "), filter, value };
});

function refusal(operation, target) {
  const decides = ({ operations, filter, value }) =>
    operations.some((each) => (each.endsWith("*") ? operation.startsWith(each.slice(0, -1)) : each === operation)) &&
    (filter === undefined ||
      target === value ||
      (filter === "subpath" && target.startsWith(value === "/" ? value : `${value}/`)) ||
      (value === "localhost:*" && target.startsWith("localhost:")));
  if (rules.findLast(decides)?.verdict === "allow") return undefined;
  return Object.assign(new Error(`EPERM: operation not permitted, ${operation} ${target}`), { code: "EPERM" });
}

const CALLS = {
  readFileSync: "file-read-data",
  readdirSync: "file-read-data",
  statSync: "file-read-metadata",
  writeFileSync: "file-write-data",
};
for (const [name, operation] of Object.entries(CALLS)) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    const error = typeof path === "string" && refusal(operation, resolve(path));
    if (error) throw error;
    return real(path, ...rest);
  };
}

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const { host = "localhost", port } = args.flat()[0];
  const error = refusal("network-outbound", `${host.replace("127.0.0.1", "localhost")}:${port}`);
  if (!error) return connect.apply(this, args);
  process.nextTick(() => this.destroy(error));
  return this;
};
require("node:module").syncBuiltinESMExports();
