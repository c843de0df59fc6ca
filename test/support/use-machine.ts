import { onTestFinished } from "vitest";
import { createMachine } from "./machine.ts";

/** A machine that lasts for the current test. */
export function useMachine() {
  const machine = createMachine();
  onTestFinished(() => machine.dispose());
  return machine;
}
