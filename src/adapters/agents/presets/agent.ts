import { join } from "node:path/posix";
import type { Agent, AgentLaunch, AgentReport, HeadlessRequest, ObserveRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { decodeText } from "../../../os/text.ts";
import { toAnswer } from "../common/answer.ts";
import { type CommandLine, hasOption, unlessGiven, withoutAssignment } from "../common/command-line.ts";
import { readText } from "../common/json.ts";
import {
  buildLaunch,
  combine,
  endpointHosts,
  option,
  pickVariables,
  promptPath,
  untilExit,
} from "../common/launch-script.ts";
import { secretsInText, secretsInVariables } from "../common/login-secrets.ts";
import { programChecks } from "../common/program-check.ts";
import { transcriptUsage } from "../common/usage-ledger.ts";
import { userFiles } from "../common/user-files.ts";
import { forgottenMessage, watchHooks } from "./hook-watch.ts";
import { presetLogin } from "./login.ts";
import { ownState, type Preset } from "./preset.ts";
import { watchScreen } from "./screen-watch.ts";
import { copySettings, hasOwnState, installationOf } from "./state.ts";

/** Stands for the last conversation in the run's own state, since a screen shows no id. */
const LATEST = "latest";

export function presetAgent(preset: Preset): (host: Host, line: CommandLine) => Agent {
  return (host, userLine) => {
    const line = [preset.state?.variable ?? [], preset.hooks?.variables ?? []]
      .flat()
      .reduce(withoutAssignment, userLine);
    const interactive = !hasOption(line, ...preset.oneShot);
    const { hooks } = preset;
    const installation = installationOf(host, line, preset);
    const login = presetLogin(installation, preset);
    const secretFiles = [preset.login?.file ?? [], preset.keyFiles].flat().map(installation.userPath);

    async function start(request: HeadlessRequest, mode: string[], prefix: string): Promise<AgentLaunch> {
      const [copies, own] = await Promise.all([
        copySettings(installation, preset, request),
        hooks?.prepare(installation, request) ??
          userFiles(host, line, { readable: preset.readable.map((path) => join(host.home, path)) }),
      ]);
      const usesLogin = hasOwnState(host, preset, request) && !("withoutLogin" in own && own.withoutLogin);
      const setup = combine(own, copies, usesLogin ? await login.carry(request) : {}, {
        readable: host.platform === "darwin" ? preset.onMacos.map((path) => join(host.home, path)) : [],
        env: { ...pickVariables(host.env, preset.keys), ...pickVariables(host.env, preset.variables) },
        hosts: [...preset.hosts, ...endpointHosts(pickVariables(line.env, preset.variables))],
      });
      // A command that ends in the prompt's own option leaves no room for more.
      if (/^(-[pi]|--prompt(-interactive)?|--interactive)$/.test(line.args.at(-1) ?? "") && prefix !== "") {
        return buildLaunch(host, line, request, setup, { args: [], prompt: { prefix: "" } });
      }
      const approvals = request.confined ? preset.approvals : [];
      const args = [
        ...mode,
        ...unlessGiven(line, preset.trust),
        ...approvals.flatMap(([given, ...others]) => unlessGiven(line, given, ...others)),
        ...(request.sessionId === LATEST ? preset.resumeLatest : []),
        ...(request.sessionId && request.sessionId !== LATEST ? [`${preset.resumeOption}=${request.sessionId}`] : []),
        ...(prefix === "" ? ["--"] : []),
      ];
      return buildLaunch(host, line, request, setup, { args, prompt: { prefix } });
    }

    async function findLogin(): Promise<string | undefined> {
      const files = await Promise.all(secretFiles.map((path) => host.read(path, { limit: 0 })));
      return Object.keys(pickVariables(line.env, preset.keys))[0] ?? secretFiles.find((_, index) => files[index]);
    }

    async function look(request: ObserveRequest): Promise<AgentReport> {
      const [prompt, own] = await Promise.all([
        host.read(promptPath(request), hooks && interactive ? { limit: 0 } : {}),
        host.read(`${request.inputDir}/own-state`),
      ]);
      const launch = { prompt: prompt ? decodeText(prompt.content) : "", at: prompt?.modifiedAt ?? Date.now() };
      if (!interactive) return untilExit(launch.prompt);
      // An agent that an earlier version of crew started has no hooks.
      if (hooks && own?.size !== 0) return watchHooks(host, hooks, request, launch.at);
      const { hasWorked, ...report } = await watchScreen(`${host.name}:${request.stateDir}`, request, launch);
      return { ...report, sessionId: hasWorked && own ? LATEST : undefined };
    }

    return {
      interactive,
      missesEnter: true,
      async launch(request): Promise<AgentLaunch> {
        const forgotten = hooks && request.prompt !== "" && (await forgottenMessage(host, hooks, request));
        const prompt = forgotten ? `${forgotten}\n\n${request.prompt}` : request.prompt;
        return start({ ...request, prompt }, [], interactive ? preset.promptPrefix : preset.headless.promptPrefix);
      },
      launchHeadless(request): Promise<AgentLaunch> {
        const mode = [
          ...preset.headless.args.filter((arg) => !(preset.oneShot.includes(arg) && hasOption(line, arg))),
          ...option("--model", request.model),
          ...(preset.effortOption ? option(preset.effortOption, request.effort) : []),
        ];
        return start(request, mode, preset.headless.promptPrefix);
      },
      readAnswer: (stdout, exitCode) => toAnswer(preset.headless.read(stdout), stdout, exitCode),
      async observe(request): Promise<AgentReport> {
        const report = await look(request);
        return { ...report, activity: await login.explain(report.activity, request) };
      },
      usage: async (place) =>
        hooks ? transcriptUsage(host, place, `${ownState(place)}/${hooks.usage.directory}`, hooks.usage.read) : [],
      tend: login.tend,
      async loginSecrets(): Promise<string[]> {
        const stored = await Promise.all(secretFiles.map((path) => readText(host, path)));
        return [...stored.flatMap(secretsInText), ...secretsInVariables(pickVariables(line.env, preset.keys))];
      },
      ...programChecks(host, userLine, {
        install: preset.install,
        signIn: preset.signIn,
        findLogin,
        problem: login.problem,
      }),
    };
  };
}
