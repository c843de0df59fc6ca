import type { AgentReport } from "../../../domain/agent.ts";
import { tagsIn } from "./launch-script.ts";

/** The report of an agent that says nothing until it exits. */
export function untilExit(prompt: string): AgentReport {
  return { activity: { kind: "working" }, activeAt: undefined, sessionId: undefined, received: tagsIn(prompt) };
}
