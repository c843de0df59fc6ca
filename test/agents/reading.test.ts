import fc from "fast-check";
import { expect, test } from "vitest";
import { readClosingMessage } from "../../src/adapters/agents/common/closing-message.ts";
import { failedTurn } from "../../src/adapters/agents/common/quota-stop.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

test.each([
  "Done.",
  "",
  "I fixed the bug and committed. Let me know if you want anything changed.",
  "Added the endpoint; tests pass.\n\nWant me to also update the docs?",
  "Implemented it. Should I push, or open a PR as well?",
  "All committed. Is there anything else you need?",
  "Why did it fail? The cache was stale. Fixed.",
  'The dialog now reads "Are you sure?"',
  "Added:\n\n```ts\n// QUESTION: why\nconst a = b ?\n```",
  "Fixed.\n\nQUESTION: none",
])("finished: %j", (message) => {
  expect(readClosingMessage(message)).toEqual({ kind: "finished", summary: message });
});

test.each([
  "Which database should I use?",
  "I haven't changed anything yet. Should I use Postgres?",
  "I added the schema. Should I keep the old column or drop it?",
  "I added a plan. Shall I proceed?",
  "Which do you prefer?\n\n1. Postgres\n2. SQLite",
  "Two things:\n\n1. Is the API public?\n2. Who calls it?\n\nOnce I know, I'll start.",
  "I can’t continue without the staging URL. Please provide it.",
  "Let me know which of the two you mean.",
  "**Do you want soft deletes?**",
])("asking: %j", (message) => {
  expect(readClosingMessage(message)).toEqual({ kind: "asking", question: message, dialog: false });
});

test("a marked question is asked whatever surrounds it", () => {
  const asked = readClosingMessage("All done.\n\n**QUESTION:** say which port to use.");
  expect(asked).toEqual({ kind: "asking", question: "say which port to use.", dialog: false });
});

test("any message gives a bounded report that a terminal cannot act on", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary-ascii" }), fc.nat(2000), (piece, times) => {
      const [, said] = Object.values(readClosingMessage(piece.repeat(times)));
      expect(said.length).toBeLessThan(8002);
      expect(said).not.toContain("\x1b");
    }),
    { numRuns: 40 },
  );
});

test.each([
  ["You've hit your limit · resets 3pm (Europe/Paris)", "2027-03-27T14:00:00Z"],
  ["You've hit your session limit · resets 9:30am (Europe/Paris)", "2027-03-28T07:30:00Z"],
  ["You've hit your weekly limit · resets Apr 2 at 12am (UTC)", "2027-04-02T00:00:00Z"],
  ["You've hit your usage limit. Try again in 1 day 2 hours 5 minutes.", "2027-03-28T14:05:00Z"],
  ["You've hit your usage limit. Try again at Mar 29th, 2027 3:05 PM.", "2027-03-29T15:05:00"],
  ["Usage limit reached", undefined],
])("%s", (message, reset) => {
  const stop = failedTurn(message, Date.parse("2027-03-27T12:00:00Z"));
  expect(stop).toEqual({ kind: "out-of-quota", resetsAt: reset && Date.parse(reset) });
});

test.each([
  ["claude", 'npm warn\n{"type":"result","subtype":"success","result":"Yes","session_id":"s1"}', "Yes", undefined],
  ["claude", '{"type":"result","subtype":"success","is_error":true,"result":"No"}', undefined, "No"],
  ["cursor-agent", '{"type":"result","subtype":"error_max_turns"}', undefined, "error_max_turns"],
  ["codex", '{"type":"turn.failed","error":{"message":"No"}}', undefined, "No"],
  ["gemini", 'Loaded.\n{\n  "response": "Yes"\n}\n', "Yes", undefined],
  ["opencode", '{"type":"text","part":{"text":"Yes"}}\n{"type":"error","error":{"name":"No"}}', undefined, "No"],
  ["agy", '{"status":"SUCCESS","response":"Yes"}', "Yes", undefined],
  ["copilot", "Yes\n", "Yes", undefined],
  ["my-agent", "\n", undefined, "The agent gave no answer."],
])("%s's headless output %j", async (cmd, stdout, text, error) => {
  const { agent } = await agentRig(useMachine(), cmd);
  expect(agent.readAnswer(stdout, 0)).toMatchObject({ text, error });
});
