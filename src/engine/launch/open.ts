import type { Agent } from "../../domain/agent.ts";
import type { Launch } from "../../domain/attempt.ts";
import { type Run, worktreeOf } from "../../domain/run.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import { type RunState, shownState } from "../../domain/state.ts";
import type { TerminalLabel } from "../../domain/terminal.ts";
import { grantDirectories } from "../../egress/layout.ts";
import { installStep } from "../../jobs/install.ts";
import { launchFiles, launchScript } from "../../jobs/launch-script.ts";
import { confine, grantNetwork, placeOf } from "../../jobs/workspace.ts";
import { withMessages } from "../../plan/changes.ts";
import { launchPrompt, messagesToCarry } from "../../text/prompt.ts";
import { servicesSections } from "../../text/services.ts";
import { templateSections } from "../../text/template.ts";
import { agentNameFile } from "../actions/measure.ts";
import { type Crew, installOf } from "../crew.ts";
import { askedQuestions } from "../questions.ts";
import type { RunHandle } from "../run-handle.ts";
import type { Brief } from "./brief.ts";

const UNKNOWN_AGENT_COLOR = "#808080";

export function terminalLabel({ config }: Crew, run: Run, state: RunState = shownState(run.state)): TerminalLabel {
  const model = run.attempt.agent;
  const color = config.models.definitions[model]?.color ?? UNKNOWN_AGENT_COLOR;
  return { title: run.ticket.identifier, state, model, color };
}

/** Writes the next launch's scripts and runs them in the run's terminal. With no brief, the agent only resumes and waits. */
export async function openLaunch(handle: RunHandle, site: Site, agent: Agent, brief: Brief | undefined): Promise<void> {
  const { crew, run, attempt, checkout } = handle;
  const worktree = worktreeOf(run);
  const place = placeOf(site, run);
  const sequence = (attempt.launch?.sequence ?? 0) + 1;
  const carried = brief ? messagesToCarry(attempt, agent.interactive) : [];
  const opening = [
    brief?.text,
    ...servicesSections(checkout.base?.settings.services),
    ...(crew.config.delivery === "branch" ? [] : templateSections(run)),
  ].join("\n\n");
  const prompt = brief ? launchPrompt(run, opening, carried, agent.interactive, askedQuestions(crew, run)) : "";

  const confined = site.sandbox.kind !== "none";
  const started = await agent.launch({ ...place, sequence, prompt, sessionId: attempt.sessionId, confined });
  const allowedHosts = [...new Set([...attempt.allowedHosts, ...started.hosts])];
  const workspace = await handle.workspace(worktree, allowedHosts);
  const foreseen = site.egress.foresee?.(workspace.owner);
  const network = foreseen ?? (await grantNetwork(workspace));
  const agentStep = confine(workspace, started.command, {
    network,
    readable: [place.inputDir, ...started.readable],
    writable: [place.stateDir, ...started.writable],
    services: "needed",
    agentCommand: crew.config.models.definitions[attempt.agent]?.cmd,
  });
  // The terminal's script runs the install, so that the agent follows it at once and with no crew process.
  const command = checkout.installed || !brief ? undefined : checkout.base?.settings.install;
  const step = command ? installStep(installOf(crew, command)) : undefined;
  const install = step && confine(workspace, step.command, { ...step.confinement, network });
  const files = launchFiles(site.host, run.name, sequence);
  const scripts = launchScript(site.host, files, {
    directories: [
      runPaths(site.host.stateDir, run.name).home,
      place.stateDir,
      ...(foreseen ? grantDirectories(foreseen) : []),
    ],
    install: install?.command,
    agent: agentStep.command,
    afterwards: site.worktrees.syncCommand(worktree),
    keepAwake: site.keepAwake?.(run.name),
    record: site.terminal.record,
  });

  const launch: Launch = { sequence, phase: "opening", at: Date.now(), reopened: brief ? undefined : true };
  const label = brief ? (install ? "preparing" : "working") : shownState(run.state);
  handle.update({
    launch,
    allowedHosts,
    promptWritten: true,
    ...brief?.told,
    reported: { ...attempt.reported, label },
    ...withMessages(run, (message) => carried.includes(message) && { state: "sent", at: launch.at, launch: sequence }),
  });
  // A host takes writes in order, so the terminal need not wait a round trip for them.
  const [, generation] = await Promise.all([
    site.host.write([
      ...(brief?.files ?? []),
      agentNameFile(place, attempt.agent),
      ...started.files,
      ...agentStep.files,
      ...(install?.files ?? []),
      ...scripts,
    ]),
    site.terminal.open(run.name, files.script, terminalLabel(crew, run, label)),
    foreseen && site.egress.grant(workspace.owner),
  ]);
  handle.update({ launch: { ...launch, generation, at: Date.now() } });
  handle.event("agent.launched", `${attempt.agent} launched in ${worktree.path}`, {
    payload: { prompt, model: attempt.agent, host: run.host, sequence, resumed: attempt.sessionId !== undefined },
  });
}
