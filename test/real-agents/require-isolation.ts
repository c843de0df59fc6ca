import { networkInterfaces } from "node:os";

const outside = Object.keys(networkInterfaces()).filter((name) => name !== "lo");
if (outside.length > 0 || process.getuid?.() === 0 || !process.env.REAL_AGENTS_BIN) {
  throw new Error(
    "The real agents run only as a non-root user with no network but loopback: use `npm run test:agents`.",
  );
}
