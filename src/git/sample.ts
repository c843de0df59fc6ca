import type { Command } from "../domain/host.ts";
import { scriptCommand } from "../os/shell.ts";
import create from "./sh/sample-create.sh";
import merge from "./sh/sample-merge.sh";

/** Makes the files in the current directory a repository, and pushes them to a new bare one at `remote`. */
export const createSample = (remote: string): Command => scriptCommand(create, { remote });

export const mergeInSample = (branch: string): Command => scriptCommand(merge, { branch });
