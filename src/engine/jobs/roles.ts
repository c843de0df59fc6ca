import type * as z from "zod";
import type { Change } from "../../domain/checkout.ts";
import { CrewError } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { isJudge, type RoleSpec, TEAM, type TeamRole } from "../../domain/roles.ts";
import type { Checking } from "../../domain/round.ts";
import { changeOf, lastRound, type Run } from "../../domain/run.ts";
import { designerAnswer, leadAnswer, verdictAnswer } from "../../jobs/answers.ts";
import type { Step } from "../../jobs/job.ts";
import { readRoleAnswer, roleStep } from "../../jobs/role.ts";
import { type FailedSetUp, failedSetUp, SET_UP_STEPS } from "../../jobs/temporary.ts";
import { placeOf, type Workspace } from "../../jobs/workspace.ts";
import { lastLines, oneLine } from "../../os/text.ts";
import { withLastRound } from "../../plan/changes.ts";
import { type Player, roleOf } from "../../plan/rounds/team.ts";
import { waitForQuota } from "../../plan/transitions.ts";
import { MAX_LEAD_QUESTIONS, rolePrompt } from "../../text/role-prompts.ts";
import { agentNameFile, measureRole } from "../actions/measure.ts";
import type { Crew } from "../crew.ts";
import { requireAgent } from "../launch/agent.ts";
import { readTask } from "../launch/brief.ts";
import type { RunHandle } from "../run-handle.ts";
import { cleanCheckout, withRunPaths } from "./clean-checkout.ts";
import type { JobWork } from "./work.ts";

const DIFF_IN_PROMPT_BYTES = 80_000;
const SET_UP_TAIL_BYTES = 1000;

/** What an answer changes, and what to tell the person. */
type Taken = { patch: RunPatch; summary: string };
type Taking = (run: Run, role: TeamRole) => Taken & { answer: unknown };

function taken<T>(schema: z.ZodType<T>, take: (answer: T, run: Run, role: TeamRole) => Taken): z.ZodType<Taking> {
  return schema.transform((answer) => (run: Run, role: TeamRole) => ({ answer, ...take(answer, run, role) }));
}

const ANSWERS: Record<RoleSpec["answer"], z.ZodType<Taking>> = {
  verdict: taken(verdictAnswer, (answer, run, role) => {
    const { length } = answer.findings;
    const patch = withLastRound(run, { verdicts: [...(lastRound(run)?.verdicts ?? []), { role, ...answer }] });
    return { patch, summary: `has ${length || "no"} finding${length === 1 ? "" : "s"}` };
  }),
  criteria: taken(leadAnswer, (answer, run) => {
    const { leadExchanges } = run.attempt.checking;
    if ("criteria" in answer) return { patch: answer, summary: `wrote ${answer.criteria.length} acceptance criteria` };
    if (leadExchanges.length >= MAX_LEAD_QUESTIONS) return { patch: { criteria: [] }, summary: "is out of questions" };
    return { patch: { leadExchanges: [...leadExchanges, answer] }, summary: "has a question" };
  }),
  spec: taken(designerAnswer, (answer) => ({
    patch: answer,
    summary: answer.spec === "" ? "found no UI to specify" : "wrote a UI spec",
  })),
};

export interface Casting {
  role: TeamRole;
  player: Player;
  task: string;
  checking: Checking;
  /** For a role that judges. */
  judged?: Change & { repository: string };
  sequence: number;
}

/** A role's turn in any workspace, with the prompt that it is given. */
export async function castRole(
  crew: Crew,
  workspace: Workspace,
  casting: Casting,
): Promise<Step & { hosts: string[]; prompt: string }> {
  const { role, player, task, checking, judged, sequence } = casting;
  const { agent: name, instructions, ...tuning } = player;
  const { config, branches } = crew;
  const agent = await requireAgent(workspace.site, name);
  const change = judged && {
    ...judged,
    ...(await branches.diff(judged.repository, judged.from, judged.commit, DIFF_IN_PROMPT_BYTES)),
  };
  const prompt = rolePrompt(role, { task, instructions, checking, change });
  const cmd = config.models.definitions[name]?.cmd;
  const turn = { role, prompt, sequence, cmd, timeoutMinutes: config.team.timeoutMinutes, ...tuning };
  return { ...(await roleStep(workspace, agent, turn)), prompt };
}

function playerOf({ crew, attempt }: RunHandle, role: TeamRole): Player {
  const player = roleOf(role, attempt.checking.request, crew.config);
  if (player === undefined) throw new CrewError(`team.${role} is no longer in the config`);
  return player;
}

async function describeSetUp({ step, isInstall }: FailedSetUp, redact: (text: string) => string): Promise<string> {
  const said = oneLine(lastLines(redact((await step?.output(SET_UP_TAIL_BYTES)) ?? ""), 3));
  return `the ${isInstall ? "install" : "checkout"} of the commit failed (${step?.words})${said && `: ${said}`}`;
}

export function roleWork(role: TeamRole): JobWork {
  const clean = TEAM[role].worktree === "files" ? cleanCheckout("tester") : undefined;
  return {
    doing: `the ${role} is at work`,
    workspace: clean?.workspace,
    isSpoilt: clean?.isSpoilt,
    clear: clean?.clear,
    async steps(handle, { id: sequence }): Promise<Step[]> {
      const { crew, run, attempt, checkout } = handle;
      const player = playerOf(handle, role);
      const setUp = (await clean?.make(handle)) ?? [];
      const workspace = await (clean?.workspace(handle) ?? handle.workspace());
      const judged = isJudge(role) ? { ...changeOf(run), repository: checkout.repository } : undefined;
      const task = await readTask(workspace.site, run);
      const casting = { role, player, task, checking: attempt.checking, judged, sequence };
      const { hosts, prompt, ...step } = await castRole(crew, workspace, casting);
      handle.update({ allowedHosts: [...new Set([...attempt.allowedHosts, ...hosts])] });
      handle.event("role.launched", `${player.agent} started as ${role}`, { routine: true, payload: { role, prompt } });
      return [
        ...setUp,
        { ...step, files: [agentNameFile(placeOf(workspace.site, run, role), player.agent), ...(step.files ?? [])] },
      ];
    },
    measure: (handle) =>
      measureRole(handle, role, roleOf(role, handle.attempt.checking.request, handle.crew.config)?.agent),
    async collect(handle, job, results): Promise<RunPatch> {
      const { crew, run } = handle;
      const { agent } = playerOf(handle, role);
      const site = await handle.site();
      const redact = (text: string): string => withRunPaths(handle, crew.redact(text));
      const failed = clean && failedSetUp(results);
      const step = results(clean ? SET_UP_STEPS : 0);
      const read = failed
        ? { failure: await describeSetUp(failed, redact), quotaStop: undefined }
        : await readRoleAnswer(await site.agent(agent), step, ANSWERS[TEAM[role].answer], redact);
      if ("answer" in read) {
        const { patch, summary, answer } = read.answer(run, role);
        handle.event("role.ended", `the ${role} ${summary}`, { actor: "agent", payload: { role, answer } });
        return patch;
      }
      if (read.quotaStop) return waitForQuota(run, agent, { ...read.quotaStop, launchedAt: job.at }, Date.now());
      handle.event("role.ended", `the ${role} gave no usable answer: ${read.failure}`, { severity: "warning" });
      const { failedAnswers } = run.attempt.checking;
      return { failedAnswers: { ...failedAnswers, [role]: [...(failedAnswers[role] ?? []), read.failure] } };
    },
  };
}
