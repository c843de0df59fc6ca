import { onTestFailed } from "vitest";
import { readIfPresent } from "../../src/os/files.ts";
import { createRig, type RigOptions } from "./crew-rig.ts";
import { useMachine } from "./use-machine.ts";

/** A rig that lasts for the current test, and prints crew's log if that fails. */
export function useRig(options?: RigOptions) {
  const machine = useMachine();
  let log = "";
  machine.onDispose(() => {
    log = readIfPresent(`${machine.stateDir}/groundcrew.log`) ?? "";
  });
  onTestFailed(() => console.error(log.replace(/^.*"time":"[^T]*T([^"]*)".*"msg":(.*)}$/gm, "$1 $2").slice(-6000)));
  return createRig(machine, options);
}
