import { basename, dirname, join, relative } from "node:path/posix";
import type { Agent, AgentLaunch, AgentReport, AgentRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { quote } from "../../../os/shell.ts";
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
  type Setup,
  untilExit,
} from "../common/launch-script.ts";
import { secretsInText, secretsInVariables } from "../common/login-secrets.ts";
import { programChecks } from "../common/program-check.ts";
import { digest } from "../common/shared-login.ts";
import { userFiles } from "../common/user-files.ts";
import type { Preset } from "./presets.ts";
import { watchScreen } from "./screen-watch.ts";

/** Stands for the last conversation in the run's own state, since a screen shows no id. */
const LATEST = "latest";

function userPath(host: Host, line: CommandLine, { state }: Preset, file: string): string {
  const moved = state && line.env[state.variable];
  return moved ? join(moved, relative(`/${state.replaces}`, `/${file}`)) : join(host.home, file);
}

/** Copies of the user's login and settings, in the run's state or else in the HOME that the run sees. */
async function seed(host: Host, line: CommandLine, preset: Preset, request: AgentRequest): Promise<Partial<Setup>> {
  const { state } = preset;
  if (state === undefined && !(request.confined && host.platform === "linux")) return {};
  const own = `${request.stateDir}/agent`;
  const copies = await Promise.all(
    [...preset.logins, ...preset.settings].map(async (file): Promise<Partial<Setup>> => {
      const source = userPath(host, line, preset, file);
      const found = await host.read(source);
      if (found === undefined) return {};
      const path = `${host.secretDir}/logins/${digest(source)}/${basename(file)}`;
      const target = state ? join(own, relative(`/${state.replaces}`, `/${file}`)) : join(host.home, file);
      return {
        files: [{ path, content: found.content }],
        readable: [dirname(path)],
        steps: [
          `mkdir -p ${quote(dirname(target))}; cmp -s ${quote(path)} ${quote(target)} || cp ${quote(path)} ${quote(target)}`,
        ],
      };
    }),
  );
  return combine(...copies, {
    env: state && { [state.variable]: own },
    // Only in state of the run's own is the last conversation sure to be this one.
    files: [{ path: `${request.inputDir}/own-state`, content: "" }],
  });
}

export function presetAgent(preset: Preset): (host: Host, line: CommandLine) => Agent {
  return (host, userLine) => {
    const line = preset.state ? withoutAssignment(userLine, preset.state.variable) : userLine;
    const interactive = !hasOption(line, ...preset.oneShot);

    async function start(request: AgentRequest, mode: string[], prefix: string): Promise<AgentLaunch> {
      const parts = await Promise.all([
        seed(host, line, preset, request),
        userFiles(host, line, { readable: preset.readable.map((path) => join(host.home, path)) }),
      ]);
      const setup = combine(...parts, {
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
      const paths = preset.logins.map((file) => userPath(host, line, preset, file));
      const files = await Promise.all(paths.map((path) => host.read(path, { limit: 0 })));
      return Object.keys(pickVariables(line.env, preset.keys))[0] ?? paths.find((_, index) => files[index]);
    }

    return {
      interactive,
      launch: (request) => start(request, [], interactive ? preset.promptPrefix : preset.headless.promptPrefix),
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
        const [prompt, ownState] = await Promise.all([
          host.read(promptPath(request)),
          host.read(`${request.inputDir}/own-state`),
        ]);
        const launch = { prompt: prompt ? decodeText(prompt.content) : "", at: prompt?.modifiedAt ?? Date.now() };
        if (!interactive) return untilExit(launch.prompt);
        const { hasWorked, ...report } = await watchScreen(`${host.name}:${request.stateDir}`, request, launch);
        return { ...report, sessionId: hasWorked && ownState ? LATEST : undefined };
      },
      usage: async () => [],
      tend: async () => {},
      async loginSecrets(): Promise<string[]> {
        const stored = await Promise.all(
          preset.logins.map((file) => readText(host, userPath(host, line, preset, file))),
        );
        return [...stored.flatMap(secretsInText), ...secretsInVariables(pickVariables(line.env, preset.keys))];
      },
      ...programChecks(host, userLine, { install: preset.install, signIn: preset.signIn, findLogin }),
    };
  };
}
