import * as z from "zod";
import { FINDING_SEVERITIES, MAX_ROUNDS } from "../../domain/round.ts";
import { duration, peek, section, text } from "../fields.ts";
import type { Mistake } from "../mistakes.ts";
import { definedModels } from "./models.ts";

const TEAM_ROLES = ["lead", "designer", "tester", "reviewer"];

const role = section({
  agent: text.toLowerCase().optional(),
  model: text.optional(),
  effort: text.optional(),
  instructions: text.optional(),
}).optional();

export const teamSection = section({
  lead: role,
  designer: role,
  tester: role,
  reviewer: role,
  fixThreshold: z.enum(FINDING_SEVERITIES).default("major"),
  maxRounds: z.int().min(1).max(MAX_ROUNDS).default(3),
  maxFeedbackTries: z.int().min(0).default(5),
  timeoutMinutes: duration(60_000).default(30),
});

export const gatesSection = section({
  timeoutMinutes: duration(60_000).default(20),
  whenBaseFails: z.enum(["deliver", "hold"]).default("deliver"),
  repositories: z
    .record(z.string(), z.record(z.string(), z.union([text, z.literal(false)], "must be a command, or false")))
    .default({}),
});

export function teamMistakes(raw: unknown): Mistake[] {
  const models = definedModels(raw);
  const agents = TEAM_ROLES.flatMap((name) => {
    const agent = peek(raw, "team", name, "agent");
    const unknown = typeof agent === "string" && !models.includes(agent.trim().toLowerCase());
    return unknown ? [{ key: `team.${name}.agent`, problem: `must be a defined model: ${models.join(", ")}` }] : [];
  });
  const known = peek(raw, "workspace", "knownRepositories");
  const repositories = Object.keys(peek(raw, "gates", "repositories") ?? {})
    .filter((name) => Array.isArray(known) && !known.includes(name))
    .map((name) => ({ key: `gates.repositories.${name}`, problem: "must be an entry of workspace.knownRepositories" }));
  return [...agents, ...repositories];
}
