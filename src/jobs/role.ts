import type * as z from "zod";
import type { Agent, HeadlessAnswer } from "../domain/agent.ts";
import { isJudge, TEAM, type TeamRole } from "../domain/roles.ts";
import { agentPlace, runPaths } from "../domain/run-paths.ts";
import { lastLines, oneLine } from "../os/text.ts";
import { parseAnswer } from "./answers.ts";
import type { Step, StepResult } from "./job.ts";
import type { Workspace } from "./workspace.ts";

const ANSWER_BYTES = 8 * 1024 * 1024;
const MAX_FAILURE_LENGTH = 500;

/** One headless turn of an agent in a role. */
export interface Turn {
  role: TeamRole;
  prompt: string;
  /** Tells its signals from an earlier turn's. */
  sequence: number;
  /** The agent's shell text. */
  cmd: string | undefined;
  model?: string;
  effort?: string;
  timeoutMinutes: number;
}

/** With the hosts that the agent needs, which the workspace's owner must be granted. */
export async function roleStep(
  { site, owner, path, home: installedIn }: Workspace,
  agent: Agent,
  turn: Turn,
): Promise<Step & { hosts: string[] }> {
  const { role, cmd, timeoutMinutes, ...request } = turn;
  const { worktree } = TEAM[role];
  const paths = runPaths(site.host.stateDir, owner.run);
  const place = agentPlace(paths, role, path);
  const confined = site.sandbox.kind !== "none";
  const { readable, writable, ...launch } = await agent.launchHeadless({
    ...place,
    ...request,
    confined,
    judging: isJudge(role),
  });
  // The developer's HOME could plant a verdict, so no role has it. One that runs the code has its clean checkout's.
  const home = (worktree === "files" && installedIn) || `${paths.root}/${role}/home`;
  // A service may need to write the files, and a role that only reads them can do without it.
  const services = worktree === "files" ? "needed" : "optional";
  const grants = { readable: [place.inputDir, ...readable], writable: [place.stateDir, ...writable] };
  return {
    ...launch,
    confinement: { ...grants, agentCommand: cmd, worktree, home, services },
    directories: [home, place.stateDir],
    limitSeconds: timeoutMinutes * 60,
    apart: true,
  };
}

export async function readRoleAnswer<Answer>(
  agent: Agent,
  step: StepResult | undefined,
  schema: z.ZodType<Answer>,
  redact: (text: string) => string,
): Promise<{ answer: Answer } | ({ failure: string } & Pick<HeadlessAnswer, "quotaStop">)> {
  const { text, error, quotaStop } = agent.readAnswer((await step?.output(ANSWER_BYTES)) ?? "", step?.exitCode ?? 1);
  const parsed =
    text === undefined
      ? { failure: [step?.words, error, lastLines((await step?.errors()) ?? "", 3)].filter(Boolean).join(": ") }
      : parseAnswer(redact(text), schema);
  return "answer" in parsed
    ? parsed
    : { failure: redact(oneLine(parsed.failure)).slice(0, MAX_FAILURE_LENGTH), quotaStop };
}
