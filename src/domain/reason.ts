import * as z from "zod";

/** What a person can do about something. Each interface words these its own way: a command, a button, a reply. */
const REMEDY_ACTIONS = [
  "answer",
  "send",
  "attach",
  "status",
  "logs",
  "diff",
  "approve",
  "reject",
  "overrule",
  "pause",
  "resume",
  "retry",
  "start",
  "cleanup",
  "release-launches",
] as const;
export type RemedyAction = (typeof REMEDY_ACTIONS)[number];

/** With `ticket`, it is done to another run than the one that the reason is about. */
const remedySchema = z.object({ action: z.enum(REMEDY_ACTIONS), ticket: z.string().optional() });
export type Remedy = z.infer<typeof remedySchema>;

/** `code` is for rules and programs. `message` is for people, and names no command. */
export const reasonSchema = z.object({ code: z.string(), message: z.string(), remedies: z.array(remedySchema) });
export type Reason = z.infer<typeof reasonSchema>;

export function because(code: string, message: string, ...remedies: (RemedyAction | Remedy)[]): Reason {
  return { code, message, remedies: remedies.map((each) => (typeof each === "string" ? { action: each } : each)) };
}

export const NO_REASON = because("none", "");

export function offers({ remedies }: Reason, ...actions: RemedyAction[]): boolean {
  return remedies.some(({ action }) => actions.includes(action));
}
