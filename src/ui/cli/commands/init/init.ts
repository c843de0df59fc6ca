import { allChecks } from "../../../../app/doctor/doctor.ts";
import { carryOut, type InitFlags, type InitPlan, planInit } from "../../../../app/init/plan.ts";
import { allPass, type Check } from "../../../../domain/check.ts";
import type { Dialogue } from "../../../../domain/dialogue.ts";
import { explain } from "../../../../domain/errors.ts";
import { renderChecks } from "../../../terminal/checks.ts";
import { withProgress } from "../../../terminal/progress.ts";
import { table } from "../../../terminal/table.ts";
import type { Handler } from "../../command.ts";
import { unattendedDialogue } from "./dialogue.ts";
import { offerTrial } from "./offer-trial.ts";

type InitOptions = InitFlags & { try?: boolean; yes?: boolean; json?: boolean; dryRun?: boolean };

function headline(agent: string, checks: readonly Check[], tried: boolean | undefined): string {
  if (!allPass(checks) || tried === false) return "The config is written. Mend what failed above, then:";
  const login = checks.find(({ name }) => name === `model ${agent} login`);
  return login?.result === "warn"
    ? `One thing is left: ${agent} has no login. ${login.remedy} Then:`
    : "crew is ready. Next:";
}

function whatNext(
  { agent, repositories, advice }: InitPlan,
  checks: readonly Check[],
  tried: boolean | undefined,
): string {
  const where = repositories.length > 1 ? ` --repo ${repositories[0]}` : "";
  const commands = [
    ...(allPass(checks) ? [] : [["crew doctor --fix", "mend what it can, and check again"]]),
    ...(tried ? [] : [["crew repos try", "see that the install and gates work in the sandbox"]]),
    [`crew new "<task>"${where}`, "file a ticket and start its agent now"],
    ["crew run --watch", "work every labelled ticket as it comes"],
    ["crew selftest", "have each agent do a tiny throw-away task"],
  ];
  return [headline(agent, checks, tried), ...table(commands).map((line) => `  ${line}`), "", ...advice].join("\n");
}

async function setUp(dialogue: Dialogue, options: InitOptions): Promise<number> {
  const plan = await planInit(dialogue, options);
  const { path } = plan;
  if (options.dryRun) {
    dialogue.tell({ event: "config", message: plan.source, path });
    for (const { action } of [...plan.clones, ...plan.files, ...plan.afterwards]) {
      dialogue.tell({ event: "planned", message: `Would ${action}` });
    }
    dialogue.tell({ event: "next", message: "Nothing was changed.", ok: true, config: path });
    return 0;
  }
  await carryOut(dialogue, plan);
  dialogue.tell({ event: "checking", message: "Checking the set-up, as `crew doctor` does" });
  const checks = await withProgress("Checking", allChecks);
  const ok = allPass(checks);
  dialogue.tell(
    { event: "checks", message: ok ? "No check failed" : "A check failed", ok, checks },
    renderChecks(checks),
  );
  const tried = ok ? await offerTrial(dialogue, options.try) : undefined;
  const isReady = ok && tried !== false;
  dialogue.tell({ event: "next", message: whatNext(plan, checks, tried), ok: isReady, config: path });
  return isReady ? 0 : 1;
}

export const init: Handler<InitOptions> = async (_, options) => {
  const attended = process.stdin.isTTY && process.stdout.isTTY && !(options.json || options.yes || options.keyStdin);
  const dialogue = attended ? (await import("./terminal-dialogue.ts")).terminalDialogue() : unattendedDialogue(options);
  try {
    return await setUp(dialogue, options);
  } catch (error) {
    dialogue.tell({ event: "error", message: explain(error) });
    throw error;
  }
};
