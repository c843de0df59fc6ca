import { constants, copyFileSync, existsSync } from "node:fs";
import { CrewError } from "../../../../domain/errors.ts";
import { withTilde } from "./config-text.ts";
import type { Dialogue } from "./dialogue.ts";
import type { InitOptions } from "./options.ts";

/** One change. All are planned before the first is made. */
export interface Step {
  /** Follows "would". */
  action: string;
  apply(): unknown;
}

export async function confirmReplacing(dialogue: Dialogue, { force }: InitOptions, path: string): Promise<void> {
  const message = `${withTilde(path)} exists. Replace it, keeping a copy?`;
  if (force || (dialogue.attended && (await dialogue.confirm({ message, flag: "--force", proposal: false })))) return;
  throw new CrewError(`${path} exists, and is left as it is`, {
    kind: "input",
    remedy: "`crew doctor` checks it, and `crew init --force` replaces it, keeping a copy.",
  });
}

/** Never over an earlier copy. */
export function backUp(path: string): Step {
  let copy = `${path}.bak`;
  for (let count = 2; existsSync(copy); count++) copy = `${path}.bak${count}`;
  return {
    action: `keep the old file as ${withTilde(copy)}`,
    apply: () => copyFileSync(path, copy, constants.COPYFILE_EXCL),
  };
}

export function reportDone(dialogue: Dialogue, { action }: Step): void {
  dialogue.tell({ event: "done", message: `Done: ${action}` });
}

/** For steps that do not wait. With a listener, Ctrl-C cannot end the process between two of them. */
export function applyTogether(dialogue: Dialogue, steps: readonly Step[]): void {
  const hold = (): void => {};
  process.on("SIGINT", hold);
  try {
    for (const step of steps) {
      step.apply();
      reportDone(dialogue, step);
    }
  } finally {
    process.off("SIGINT", hold);
  }
}
