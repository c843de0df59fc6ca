import which from "which";
import type { Host } from "../domain/host.ts";

/** Whether the host's PATH has a program of this name. For this machine only, where it starts no process. */
export async function isOnPath({ env }: Host, program: string): Promise<boolean> {
  return which.sync(program, { path: env.PATH ?? "", nothrow: true }) !== null;
}
