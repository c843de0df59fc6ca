// Makes Node on Linux say that it is on macOS, with the two things that crew then asks of the kernel.
const childProcess = require("node:child_process");
const fs = require("node:fs");

Object.defineProperty(process, "platform", { value: "darwin" });

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) =>
  program === "/usr/sbin/sysctl" ? spawn("/bin/echo", ["50"], options) : spawn(program, args, options);

// O_EXLOCK, within one process only.
const locks = new Map();
const { openSync, closeSync } = fs;
fs.openSync = (path, flags, mode) => {
  if (typeof flags !== "number" || !(flags & 0x20)) return openSync(path, flags, mode);
  if ([...locks.values()].includes(path)) throw Object.assign(new Error("EAGAIN"), { code: "EAGAIN" });
  const descriptor = openSync(path, flags, mode);
  locks.set(descriptor, path);
  return descriptor;
};
fs.closeSync = (descriptor) => {
  locks.delete(descriptor);
  closeSync(descriptor);
};
require("node:module").syncBuiltinESMExports();
