import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import type { Environment } from "../../../domain/host.ts";
import { lastLines } from "../../../os/text.ts";

/** A way to something far off, which may still be opening. */
export interface Link {
  input: Writable;
  output: Readable;
  /** Resolves with the reason once the link is gone. */
  ended: Promise<Error>;
  /** Whether the link keeps this process alive. */
  hold(held: boolean): void;
  close(): void;
}

/** All that a provider supplies for commands and files. */
export interface Transport {
  name: string;
  /** What to try when the runner does not answer. */
  remedy: string;
  /** How long an unused link stays open; for good unless given. */
  idleMs?: number;
  /** How much of a file may be asked for at once; any amount unless given. */
  maxReadBytes?: number;
  /** Starts `script` in the runner's `sh`. */
  open(script: string): Promise<Link>;
  /** What to run on this machine for the same. Plain words added at the end become `$1` and so on. */
  argv(script: string, options: { terminal: boolean }): string[];
}

/** Not execa, which would gather the output and keep crew alive for as long as the child. */
export function processLink([program = "", ...args]: readonly string[], env: Environment): Link {
  // Without a terminal it cannot stop to ask for a password. It ends with crew, when its input closes.
  const child = spawn(program, args, { env, detached: true });
  let complaints = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaints = (complaints + text).slice(-2000);
  });
  // A broken pipe is reported through `ended`, with a better reason.
  child.stdin.on("error", () => {});
  return {
    input: child.stdin,
    output: child.stdout,
    ended: new Promise((resolve) => {
      child.on("error", (error) => resolve(new Error(`could not start ${program} (${error.message})`)));
      child.on("close", () => resolve(new Error(lastLines(complaints, 3) || "the link was closed")));
    }),
    hold(held): void {
      for (const handle of [child, child.stdin as Socket, child.stdout as Socket, child.stderr as Socket]) {
        if (held) handle.ref();
        else handle.unref();
      }
    },
    close(): void {
      child.stdin.destroy();
      child.kill();
    },
  };
}
