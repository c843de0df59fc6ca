import { setFlagsFromString } from "node:v8";

/**
 * For a process that mostly waits. Left alone, V8 grows its heap for throughput and keeps some 60 MB of garbage.
 */
export function favourMemory(): void {
  setFlagsFromString("--optimize-for-size --semi-space-growth-factor=1 --no-opt");
}
