import type { ResolvedConfig, RoleConfig } from "../../domain/config.ts";
import { MAX_ROUNDS, type TeamRole } from "../../domain/roles.ts";
import type { TeamRequest } from "../../domain/round.ts";
import { checkoutOf, type Run } from "../../domain/run.ts";

export type Player = RoleConfig & { agent: string };

/** Who plays a role in this run; undefined when nobody does. */
export function roleOf(role: TeamRole, request: TeamRequest, { team, models }: ResolvedConfig): Player | undefined {
  const configured = team[role] ?? (role === "designer" && request.design ? {} : undefined);
  const player = configured && { ...configured, agent: configured.agent ?? models.default };
  if (role !== "reviewer" || request.reviewer === undefined || request.reviewer === player?.agent) return player;
  // The configured model and effort are another agent's.
  return { agent: request.reviewer, instructions: player?.instructions };
}

/** The repository's own gates, as the config changes them. */
export function configuredGates(
  repository: string,
  own: Record<string, string> | undefined,
  { gates }: ResolvedConfig,
): Record<string, string> {
  const merged = Object.entries({ ...own, ...gates.repositories[repository] });
  return Object.fromEntries(merged.filter((gate): gate is [string, string] => gate[1] !== false));
}

export function gatesOf(run: Run, config: ResolvedConfig): Record<string, string> {
  const { base, repository } = checkoutOf(run);
  return configuredGates(repository, base?.settings.gates, config);
}

/** A line for a ticket's description, so that whichever crew takes the ticket does as was asked. */
export function teamLine({ reviewer, rounds, design }: TeamRequest): string | undefined {
  const words = [reviewer && `reviewer=${reviewer}`, rounds && `rounds=${rounds}`, design && "design"].filter(Boolean);
  return words.length === 0 ? undefined : `Team: ${words.join(" ")}`;
}

export function requestedTeam(description: string): TeamRequest {
  const word = "(?:reviewer=[\\w.-]+|rounds=\\d+|design)";
  const line =
    new RegExp(`^team:((?:[ ,]+${word})+)[ \\r]*$`, "m").exec(description.toLowerCase().replaceAll("\\", ""))?.[1] ??
    "";
  const rounds = Number(/rounds=(\d+)/.exec(line)?.[1]);
  return {
    reviewer: /reviewer=([\w.-]+)/.exec(line)?.[1],
    rounds: rounds > 0 ? Math.min(rounds, MAX_ROUNDS) : undefined,
    design: /[ ,]design\b/.test(line) || undefined,
  };
}
