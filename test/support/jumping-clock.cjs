// Preloaded with `node --require`, it moves the wall clock alone by the milliseconds in the file CLOCK_JUMP.
const { readFileSync } = require("node:fs");

const now = Date.now;
Date.now = () => now() + Number(readFileSync(process.env.CLOCK_JUMP, "utf8"));
