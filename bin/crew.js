#!/usr/bin/env node
// CommonJS, because starting Node's ES module loader is slow, and in old syntax, so that any Node gets to the message.
const [major, minor] = process.versions.node.split(".").map(Number);

if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) {
  require("./launch.js");
} else {
  console.error(`crew: Node ${process.versions.node} is too old. Install Node 20.19, or 22.12 or later.`);
  process.exitCode = 1;
}
