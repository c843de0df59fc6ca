import type { Reason, Remedy, RemedyAction } from "../domain/reason.ts";

/** The command, with `ID` for the ticket and `<words>` for the person to fill in; then what it does. */
const AS_COMMAND: Record<RemedyAction, [command: string, does: string]> = {
  answer: ["send ID <answer>", "answers it"],
  send: ["send ID <text>", "tells the agent what to do"],
  attach: ["attach ID", "shows its terminal"],
  status: ["status ID", "says more"],
  logs: ["logs ID", "has its output"],
  diff: ["diff ID", "shows it"],
  approve: ["approve ID", "delivers it"],
  reject: ["reject ID <why>", "sends it back"],
  overrule: ["approve ID --anyway", "overrules this"],
  pause: ["pause ID", "frees the slot"],
  resume: ["resume ID", "continues it"],
  retry: ["resume ID", "tries again"],
  start: ["run --ticket ID", "starts it"],
  cleanup: ["cleanup ID", "saves its work and clears it"],
  "release-launches": ["resume", "releases them"],
};

export function commandFor({ action, ticket }: Remedy, own: string): string {
  return `crew ${AS_COMMAND[action][0].replace("ID", () => ticket ?? own)}`;
}

function inWords(remedy: Remedy, own: string): string {
  return `\`${commandFor(remedy, own)}\` ${AS_COMMAND[remedy.action][1]}`;
}

/** For a terminal, a log or a notification: the message, then each command with what it does. */
export function withCommands({ message, remedies }: Reason, ticket: string): string {
  const advice = remedies.map((remedy) => inWords(remedy, ticket));
  return message.endsWith(".")
    ? [message, ...advice.map((each) => `${each}.`)].join(" ")
    : [message, ...advice].join("; ");
}
