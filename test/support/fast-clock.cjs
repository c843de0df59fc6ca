// Preloaded with `node --require`, it makes the process's clocks and timers run CLOCK_SPEED times as fast.
const timers = require("node:timers/promises");

const speed = Number(process.env.CLOCK_SPEED);

for (const clock of [Date, performance]) {
  const now = clock.now.bind(clock);
  const start = now();
  clock.now = () => Math.round(start + (now() - start) * speed);
}
for (const name of ["setTimeout", "setInterval"]) {
  const set = globalThis[name];
  globalThis[name] = (callback, ms = 0, ...rest) => set(callback, ms / speed, ...rest);
}
const sleep = timers.setTimeout;
timers.setTimeout = (ms = 0, ...rest) => sleep(ms / speed, ...rest);
