import type { Agent, AgentLaunch, AgentRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { type Claim, toAnswer } from "../common/answer.ts";
import { type CommandLine, unlessGiven, withoutAssignment } from "../common/command-line.ts";
import { hookedObserver } from "../common/hooked-activity.ts";
import { fields, parseLines, readText } from "../common/json.ts";
import { AS_ARGUMENT, buildLaunch, option, pickVariables } from "../common/launch-script.ts";
import { secretsInText, secretsInVariables } from "../common/login-secrets.ts";
import { programChecks } from "../common/program-check.ts";
import { keepLogin, loginProblem } from "../common/shared-login.ts";
import { transcriptUsage } from "../common/usage-ledger.ts";
import { loginOf, userDirectory } from "./login.ts";
import { failureIn, readRolloutLine } from "./rollout.ts";
import { configDir, findLogin, prepare, setting, VARIABLES } from "./setup.ts";

function readEvents(stdout: string): Claim {
  const events = parseLines(stdout);
  // An `error` event alone may only announce a retry.
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed" || type === "error");
  const messages = events.map(({ item }) => fields(item)).filter(({ type }) => type === "agent_message");
  return {
    text: end?.type === "turn.completed" ? messages.at(-1)?.text : undefined,
    error: fields(end?.error).message ?? end?.message,
    sessionId: events.find(({ type }) => type === "thread.started")?.thread_id,
  };
}

export function codexAgent(host: Host, userLine: CommandLine): Agent {
  const line = withoutAssignment(userLine, "CODEX_HOME");
  const login = loginOf(host, line);
  const problem = (): Promise<string | undefined> => loginProblem(host, login);
  const interactive = !line.args.includes("exec");
  const conversation = ({ sessionId }: AgentRequest, flags: string[]): string[] =>
    sessionId === undefined ? [...flags, "--"] : ["resume", ...flags, "--", sessionId];

  return {
    interactive,
    async launch(request): Promise<AgentLaunch> {
      const { setup, settings, flags } = await prepare(host, line, request);
      // The daemon would outlive the run's terminal, and takes 400 MB in each config directory.
      const daemon = interactive ? unlessGiven(line, ["--no-daemon"]) : [];
      const args = [...settings, ...conversation(request, [...daemon, ...flags])];
      return buildLaunch(host, line, request, setup, { args, prompt: AS_ARGUMENT });
    },
    async launchHeadless(request): Promise<AgentLaunch> {
      const { setup, settings, flags } = await prepare(host, line, request);
      const args = [
        ...settings,
        ...setting("model_reasoning_effort", request.effort),
        ...(interactive ? ["exec"] : []),
        ...conversation(request, [...unlessGiven(line, ["--json"]), ...option("--model", request.model), ...flags]),
        "-",
      ];
      return buildLaunch(host, line, request, setup, { args, prompt: "stdin" });
    },
    readAnswer: (stdout, exitCode) => toAnswer(readEvents(stdout), stdout, exitCode),
    observe: hookedObserver(host, {
      busyTitle: /^[\u2801-\u28ff]/,
      conversation: '"session_meta"',
      async failure(turn, transcript, { stateDir }) {
        const tail = transcript && (await readText(host, transcript, { within: stateDir, offset: -32_768 }));
        return failureIn(tail ?? "", turn.at);
      },
      loginProblem: problem,
    }),
    usage: (place) => transcriptUsage(host, place, `${configDir(place)}/sessions`, readRolloutLine),
    tend: () => keepLogin(host, login),
    loginSecrets: async () => [
      ...secretsInText(await readText(host, login.file)),
      ...secretsInVariables(pickVariables(line.env, VARIABLES)),
    ],
    ...programChecks(host, userLine, {
      install: "Install it with `npm install -g @openai/codex`",
      signIn: `Run \`codex login\`, or set OPENAI_API_KEY. A login in the keyring cannot be carried over: first set cli_auth_credentials_store = "file" in ${userDirectory(host, line)}/config.toml.`,
      problem,
      findLogin: () => findLogin(host, line),
    }),
  };
}
