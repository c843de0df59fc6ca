const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
const QUIET_MS = 300;

let showing = false;
let suspended = false;

/** Makes room for a line of output. The next frame draws below it. */
export function clearProgress(): void {
  if (showing) process.stderr.write("\r\x1b[K");
  showing = false;
}

/** On a terminal, shows what is going on and for how long, unless the work is quick. Elsewhere it prints nothing. */
export async function withProgress<T>(doing: string | (() => string), work: () => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work();
  const started = performance.now();
  const timer = setInterval(() => {
    const ms = performance.now() - started;
    if (ms < QUIET_MS || suspended) return;
    const frame = FRAMES[Math.floor(ms / FRAME_MS) % FRAMES.length];
    const line = `${frame} ${typeof doing === "string" ? doing : doing()} (${Math.floor(ms / 1000)}s)`;
    process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
    showing = true;
  }, FRAME_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    clearProgress();
  }
}

/** For work that has the terminal to itself. */
export async function withoutProgress<T>(work: () => Promise<T>): Promise<T> {
  clearProgress();
  suspended = true;
  try {
    return await work();
  } finally {
    suspended = false;
  }
}
