import { expect, test } from "vitest";
import { COPILOT } from "../../src/adapters/agents/presets/copilot.ts";
import { GEMINI } from "../../src/adapters/agents/presets/gemini.ts";

const HOOK_AT = 1_000_000;
const [BEFORE, AFTER] = [HOOK_AT - 100, HOOK_AT + 100].map((time) => new Date(time).toISOString());
const event = (type: string, data = {}, timestamp = BEFORE) => ({ type, data, timestamp });
const said = event("assistant.message", { content: "Did it.", toolRequests: [] });
const calling = event("assistant.message", { content: "Did it.", toolRequests: [{}] });
const line = (type: string, content: string, timestamp = BEFORE) => ({ type, content, timestamp });

test.each([
  [COPILOT, "Stop", [said], "finished"],
  [COPILOT, "Stop", [calling, event("tool.execution_complete")], "finished"],
  [COPILOT, "Stop", [said, event("user.message", {}, AFTER)], undefined],
  [COPILOT, "UserPromptSubmit", [said], undefined],
  [COPILOT, "UserPromptSubmit", [event("session.error", { message: "Old." })], undefined],
  [COPILOT, "UserPromptSubmit", [event("session.error", { errorType: "quota" }, AFTER)], "out-of-quota"],
  [COPILOT, "UserPromptSubmit", [{ ...event("session.error", {}, AFTER), agentId: "sub" }], undefined],
  [COPILOT, "UserPromptSubmit", [event("abort", {}, AFTER)], "asking"],
  [COPILOT, "UserPromptSubmit", [event("permission.requested", {}, AFTER)], "asking"],
  [GEMINI, "Stop", [line("gemini", "Which one?")], "asking"],
  [GEMINI, "Stop", [line("error", "You have exhausted your daily quota."), line("info", "F12")], "out-of-quota"],
  [GEMINI, "UserPromptSubmit", [line("error", "Old.")], undefined],
  [GEMINI, "UserPromptSubmit", [line("gemini", "Looking.", AFTER)], undefined],
  [GEMINI, "UserPromptSubmit", [line("info", "Request cancelled.", AFTER)], "asking"],
])("a preset's last hook and transcript say where its turn stands (%#)", ({ hooks }, hook, lines, kind) => {
  expect(hooks.readTurn({ event: hook, payload: {}, at: HOOK_AT }, lines).activity?.kind).toBe(kind);
});
