import type { Sandbox } from "../../domain/sandbox.ts";

function refuse(): never {
  throw new Error("This command was opened without a sandbox, so it can confine nothing");
}

/** For a command that only looks at runs. It is spared the survey of the host that opening a sandbox takes. */
export const UNOPENED: Sandbox = { kind: "unopened", canMount: true, usesProxy: true, wrap: refuse, check: refuse };
