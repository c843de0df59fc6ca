import * as z from "zod";
import type { Reason } from "../../domain/reason.ts";
import type { Crew } from "../crew.ts";

const text = z.string();
const onRun = z.object({ ticket: text });

const task = z.object({
  text,
  repository: text.optional(),
  /** Used when neither `repository` nor the text names one. */
  fallbackRepository: text.optional(),
  agent: text.optional(),
  reviewer: text.optional(),
  rounds: z.number().optional(),
  design: z.boolean().optional(),
});
export type Task = z.infer<typeof task>;

/** All that a person can ask of crew, through any interface. */
export const commandSchema = z.discriminatedUnion("action", [
  onRun.extend({ action: z.enum(["pause", "resume", "cleanup"]) }),
  /** With `commit`, only if the run is still at the commit that the person read. */
  onRun.extend({ action: z.enum(["approve", "overrule"]), commit: text.optional() }),
  onRun.extend({ action: z.enum(["send", "reject"]), text }),
  onRun.extend({ action: z.literal("start") }),
  task.extend({ action: z.literal("new") }),
  z.object({ action: z.literal("hold-launches"), held: z.boolean() }),
  z.object({ action: z.literal("allow"), host: text }),
]);
export type Command = z.infer<typeof commandSchema>;
export type RunCommand = Exclude<Command, { action: "start" | "new" | "hold-launches" | "allow" }>;

export interface Request {
  /** Who asks, and through which interface. */
  actor: { via: "cli" | "terminal view" | "board" | "ticket"; name: string };
  /** The same command with the same key is not carried out again, and gets the first outcome. */
  key?: string;
  /** Says what would happen, and changes nothing. */
  dryRun?: boolean;
  /** An install can take minutes. Past this the outcome says how far things are, and the work goes on. */
  patienceMs?: number;
  /** Set by `execute`, for a step that must not be repeated even if crew dies before the command ends. */
  keep?(outcome: Outcome): Promise<void>;
}

export interface Outcome {
  reason: Reason;
  /** Further lines, such as the caveats of the work, or what does not answer. */
  notes?: string[];
  failed?: boolean;
  ticket?: string;
  run?: string;
}

/** Notes in the journal who asked for a command, and through which interface. */
export function noteCommand(journal: Crew["journal"], action: string, actor: Request["actor"], outcome: Outcome): void {
  const summary = `${actor.name} asked for ${action} through the ${actor.via}`;
  const about = { ticket: outcome.ticket, run: outcome.run, payload: { action, ...actor } };
  journal.append({ type: "command.received", severity: "info", actor: "person", summary, ...about });
}
