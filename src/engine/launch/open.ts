import type { Agent } from "../../domain/agent.ts";
import { type Launch, type Run, type RunState, worktreeOf } from "../../domain/run.ts";
import { agentPlace, runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { TerminalLabel } from "../../domain/terminal.ts";
import { grantDirectories } from "../../egress/layout.ts";
import { launchFiles, launchScript } from "../../jobs/launch-script.ts";
import { shellCommand } from "../../os/shell.ts";
import { launchPrompt, messagesToCarry } from "../../text/prompt.ts";
import { agentNameFile } from "../actions/measure.ts";
import type { Crew } from "../crew.ts";
import { askedQuestions } from "../questions.ts";
import type { RunHandle } from "../run-handle.ts";
import type { Brief } from "./brief.ts";
import { confine, grantNetwork, grantRequest } from "./confine.ts";

const UNKNOWN_MODEL_COLOR = "#808080";

export function terminalLabel({ config }: Crew, run: Run, state: RunState = run.state): TerminalLabel {
  const color = config.models.definitions[run.model]?.color ?? UNKNOWN_MODEL_COLOR;
  return { title: run.ticket.identifier, state, model: run.model, color };
}

/** Writes the next launch's scripts and runs them in the run's terminal. */
export async function openLaunch(handle: RunHandle, site: Site, agent: Agent, brief: Brief): Promise<void> {
  const { crew, run } = handle;
  const worktree = worktreeOf(run);
  const paths = runPaths(site.host.stateDir, run.name);
  const place = agentPlace(paths, "developer", worktree.path);
  const sequence = (run.launch?.sequence ?? 0) + 1;
  const carried = messagesToCarry(run, agent.interactive);
  const prompt = launchPrompt(run, brief.text, carried, agent.interactive, askedQuestions(crew, run));

  const confined = site.sandbox.kind !== "none";
  const started = await agent.launch({ ...place, sequence, prompt, sessionId: run.sessionId, confined });
  const allowedHosts = [...new Set([...run.allowedHosts, ...started.hosts])];
  const request = grantRequest({ ...run, allowedHosts });
  const foreseen = site.egress.foresee?.(request);
  const network = foreseen ?? (await grantNetwork(site, { ...run, allowedHosts }));
  const agentStep = confine(site, run, started.command, {
    network,
    readable: [place.inputDir, ...started.readable],
    writable: [place.stateDir, ...started.writable],
    agentCommand: crew.config.models.definitions[run.model]?.cmd,
  });
  const install = run.installed ? undefined : run.base?.settings.install;
  const installStep = install
    ? confine(site, run, { ...shellCommand(install), env: crew.buildSecrets }, { network })
    : undefined;
  const files = launchFiles(site.host, run.name, sequence);
  const scripts = launchScript(site.host, files, {
    directories: [paths.home, place.stateDir, ...(foreseen ? grantDirectories(foreseen) : [])],
    install: installStep?.command,
    aroundInstall: site.worktrees.aroundInstall(worktree),
    agent: agentStep.command,
    afterwards: site.worktrees.syncCommand(worktree),
    keepAwake: site.keepAwake?.(run.name),
    record: site.terminal.record,
  });

  const launch: Launch = { sequence, phase: "opening", at: Date.now() };
  const label = installStep ? "preparing" : "working";
  handle.update({
    launch,
    allowedHosts,
    briefed: true,
    turnOver: false,
    reported: { ...run.reported, label },
    messages: run.messages.map((message) =>
      carried.includes(message) ? { ...message, state: "sent", at: launch.at, launch: sequence } : message,
    ),
  });
  // A host takes writes in order, so the terminal need not wait a round trip for them.
  const [, generation] = await Promise.all([
    site.host.write([
      ...brief.files,
      agentNameFile(place, run.model),
      ...started.files,
      ...agentStep.files,
      ...(installStep?.files ?? []),
      ...scripts,
    ]),
    site.terminal.open(run.name, files.script, terminalLabel(crew, run, label)),
    foreseen && site.egress.grant(request),
  ]);
  handle.update({ launch: { ...launch, generation, at: Date.now() } });
  handle.event("agent.launched", `${run.model} launched in ${worktree.path}`, {
    payload: { prompt, model: run.model, host: run.host, sequence, resumed: run.sessionId !== undefined },
  });
}
