import type { Role } from "./agent.ts";

export type TeamRole = Exclude<Role, "developer">;

/** What an agent is asked to be, besides the developer. Each runs headless, as a job. */
export interface RoleSpec {
  /** A `verdict` judges a round's commits. The others are groundwork, done before the developer starts. */
  answer: "criteria" | "spec" | "verdict";
  /** With `files` it can run the code, in a clean checkout of the commit. It cannot commit. */
  worktree: "read" | "files";
  duty: string;
}

/** In the order in which they work. */
export const TEAM = {
  lead: {
    answer: "criteria",
    worktree: "read",
    duty:
      "You are the lead. Read the ticket and the code, and turn the ticket into short acceptance criteria that can be " +
      "checked. Add nothing that it does not ask for, and settle small doubts yourself. The worktree is read-only.",
  },
  designer: {
    answer: "spec",
    worktree: "read",
    duty:
      "You are the designer. Write the UI spec for the ticket: layout, components, wording, every state (empty, loading, " +
      "error), keyboard use and narrow screens, in keeping with the product's present design. The worktree is read-only.",
  },
  tester: {
    answer: "verdict",
    worktree: "files",
    duty:
      "You are the tester. Check that the change does what the ticket and its acceptance criteria ask, by running the " +
      "code and its tests. Report each unmet criterion and each wrong behaviour. " +
      "You are in a clean checkout, where Chromium needs --no-sandbox. Fix nothing.",
  },
  reviewer: {
    answer: "verdict",
    worktree: "read",
    duty:
      "You are the reviewer. Read the change, and the code around it, for faults: wrong behaviour, missed cases, " +
      "security, lost data, weakened or missing tests, needless complexity. The worktree is read-only.",
  },
} as const satisfies Record<TeamRole, RoleSpec>;

export const TEAM_ROLES = Object.keys(TEAM) as TeamRole[];

export const MAX_ROUNDS = 10;

export function isJudge(role: TeamRole): boolean {
  return TEAM[role].answer === "verdict";
}
