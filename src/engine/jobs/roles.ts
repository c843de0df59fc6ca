import type * as z from "zod";
import { CrewError } from "../../domain/errors.ts";
import type { Checking, JudgeRole, TeamRole } from "../../domain/round.ts";
import { changeOf, type Run, worktreeOf } from "../../domain/run.ts";
import { agentPlace, runPaths } from "../../domain/run-paths.ts";
import { designerAnswer, leadAnswer, parseAnswer, verdictAnswer } from "../../jobs/answers.ts";
import { lastLines, oneLine } from "../../os/text.ts";
import { lastRoundWith, withChecking } from "../../plan/rounds/changes.ts";
import { type Player, roleOf } from "../../plan/rounds/team.ts";
import { waitingForQuota } from "../../plan/transitions.ts";
import {
  type Assignment,
  designerPrompt,
  judgePrompt,
  leadPrompt,
  MAX_LEAD_QUESTIONS,
} from "../../text/role-prompts.ts";
import { agentNameFile, measureRole } from "../actions/measure.ts";
import { requireAgent } from "../launch/agent.ts";
import { readTask } from "../launch/brief.ts";
import { confine, outboundNetwork } from "../launch/confine.ts";
import type { JobContext, JobWork } from "./work.ts";

const DIFF_IN_PROMPT_BYTES = 80_000;
const ANSWER_BYTES = 8 * 1024 * 1024;

interface Part<Answer> {
  role: TeamRole;
  prompt(context: JobContext, assignment: Assignment): Promise<string> | string;
  schema: z.ZodType<Answer>;
  /** What the answer changes, and what to tell the person. */
  take(run: Run, answer: Answer): { changes: Partial<Checking>; summary: string };
}

function player({ handle: { crew, run } }: JobContext, role: TeamRole): Player {
  const config = roleOf(role, run.checking.request, crew.config);
  if (config === undefined) throw new CrewError(`team.${role} is no longer in the config`);
  return config;
}

function roleWork<Answer>({ role, prompt, schema, take }: Part<Answer>): JobWork {
  return {
    doing: `the ${role} is at work`,
    steps: async (context) => {
      const { handle, site, job, token } = context;
      const { crew, run } = handle;
      const { agent: model, instructions, ...tuning } = player(context, role);
      const agent = await requireAgent(site, model);
      const paths = runPaths(site.host.stateDir, run.name);
      const place = agentPlace(paths, role, worktreeOf(run).path);
      const text = await prompt(context, { task: await readTask(site, run), instructions });
      const confined = site.sandbox.kind !== "none";
      const judging = role === "tester" || role === "reviewer";
      const launch = await agent.launchHeadless({
        ...place,
        ...tuning,
        sequence: job.id,
        prompt: text,
        confined,
        judging,
      });
      handle.update({ allowedHosts: [...new Set([...run.allowedHosts, ...launch.hosts])] });
      // The developer's HOME could plant a verdict, so only the tester, who needs what was installed there, has it.
      const home = role === "tester" ? paths.home : `${paths.root}/${role}/home`;
      const { command, files } = confine(site, run, launch.command, {
        network: await outboundNetwork(site, handle.run),
        readable: [place.inputDir, ...launch.readable],
        writable: [place.stateDir, ...launch.writable],
        agentCommand: crew.config.models.definitions[model]?.cmd,
        worktree: role === "tester" ? "files" : "read",
        home,
        token,
      });
      handle.event("role.launched", `${model} started as ${role}`, { routine: true, payload: { role, prompt: text } });
      const step = { command, limitSeconds: crew.config.team.timeoutMinutes * 60, apart: true };
      return {
        steps: [step],
        files: [agentNameFile(place, model), ...launch.files, ...files],
        directories: [home, place.stateDir],
      };
    },
    measure: ({ handle }) =>
      measureRole(handle, role, roleOf(role, handle.run.checking.request, handle.crew.config)?.agent),
    collect: async (context, result) => {
      const { handle, site } = context;
      const { crew, run } = handle;
      const model = player(context, role).agent;
      const agent = await site.agent(model);
      const step = result(0);
      const { text, error, quotaStop } = agent.readAnswer(
        (await step?.output(ANSWER_BYTES)) ?? "",
        step?.exitCode ?? 1,
      );
      const failure = async (): Promise<string> =>
        [step?.words, error, lastLines((await step?.errors()) ?? "", 3)].filter(Boolean).join(": ");
      const parsed = text === undefined ? { misfire: await failure() } : parseAnswer(crew.redact(text), schema);
      if (quotaStop) return waitingForQuota(model, quotaStop.resetsAt, context.job.at, Date.now());
      if ("misfire" in parsed) {
        const misfire = crew.redact(oneLine(parsed.misfire)).slice(0, 500);
        handle.event("role.ended", `the ${role} gave no usable answer: ${misfire}`, { severity: "warning" });
        const { misfires } = run.checking;
        return withChecking(run, { misfires: { ...misfires, [role]: [...(misfires[role] ?? []), misfire] } });
      }
      const { changes, summary } = take(run, parsed.answer);
      handle.event("role.ended", `the ${role} ${summary}`, {
        actor: "agent",
        payload: { role, answer: parsed.answer },
      });
      return withChecking(run, changes);
    },
  };
}

export function judge(role: JudgeRole): JobWork {
  return roleWork({
    role,
    schema: verdictAnswer,
    prompt: async ({ handle: { crew, run } }, assignment) => {
      const { from, commit } = changeOf(run);
      const diff = await crew.branches.diff(run.repository, from, commit, DIFF_IN_PROMPT_BYTES);
      return judgePrompt(role, assignment, run.checking, { from, commit, ...diff });
    },
    take: (run, answer) => {
      const verdicts = [...(run.checking.rounds.at(-1)?.verdicts ?? []), { role, ...answer }];
      const { length } = answer.findings;
      return {
        changes: { rounds: lastRoundWith(run, { verdicts }) },
        summary: `has ${length || "no"} finding${length === 1 ? "" : "s"}`,
      };
    },
  });
}

export const lead: JobWork = roleWork({
  role: "lead",
  schema: leadAnswer,
  prompt: ({ handle }, assignment) => leadPrompt(assignment, handle.run.checking),
  take: ({ checking: { leadExchanges } }, answer) => {
    if ("criteria" in answer)
      return { changes: answer, summary: `wrote ${answer.criteria.length} acceptance criteria` };
    if (leadExchanges.length >= MAX_LEAD_QUESTIONS)
      return { changes: { criteria: [] }, summary: "is out of questions" };
    return { changes: { leadExchanges: [...leadExchanges, answer] }, summary: "has a question" };
  },
});

export const designer: JobWork = roleWork({
  role: "designer",
  schema: designerAnswer,
  prompt: ({ handle }, assignment) => designerPrompt(assignment, handle.run.checking),
  take: (_, answer) => ({
    changes: answer,
    summary: answer.spec === "" ? "found no UI to specify" : "wrote a UI spec",
  }),
});
