import type { Agent, AgentLaunch, AgentRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { resultClaim, toAnswer } from "../common/answer.ts";
import { type CommandLine, hasOption, withoutAssignment } from "../common/command-line.ts";
import { hookedObserver } from "../common/hooked-activity.ts";
import { fields, readText, text } from "../common/json.ts";
import { AS_ARGUMENT, buildLaunch, combine, type Invocation, option, pickVariables } from "../common/launch-script.ts";
import { secretsInText, secretsInVariables } from "../common/login-secrets.ts";
import { programChecks } from "../common/program-check.ts";
import { failedTurn, quotaStop } from "../common/quota-stop.ts";
import { keepLogin, type Login, loginProblem } from "../common/shared-login.ts";
import { readSignal, signalsDir } from "../common/signals.ts";
import { prepare, VARIABLES } from "./setup.ts";
import { claudeUsage, noteRestoredCost } from "./usage.ts";
import { findLogin, loginOf, readUserConfig } from "./user-config.ts";

export function claudeAgent(host: Host, userLine: CommandLine): Agent {
  const line = withoutAssignment(withoutAssignment(userLine, "CLAUDE_CONFIG_DIR"), "CLAUDE_SECURESTORAGE_CONFIG_DIR");
  const login = async (): Promise<Login> => loginOf(host, line, await readUserConfig(host, line));
  const problem = async (): Promise<string | undefined> => loginProblem(host, await login());

  async function start(request: AgentRequest, invocation: Invocation): Promise<AgentLaunch> {
    const { setup, args } = await prepare(host, line, request);
    return buildLaunch(host, line, request, combine(setup, { steps: noteRestoredCost(request) }), {
      ...invocation,
      args: [...args, ...option("--resume", request.sessionId), ...invocation.args],
    });
  }

  return {
    interactive: !hasOption(line, "-p", "--print"),
    launch: (request) => start(request, { args: ["--"], prompt: AS_ARGUMENT }),
    launchHeadless: (request) =>
      start(request, {
        args: [
          ...option("--model", request.model),
          ...option("--effort", request.effort),
          "-p",
          "--output-format",
          "json",
        ],
        prompt: "stdin",
        keepOutput: `${signalsDir(request)}/status`,
      }),
    readAnswer: (stdout, exitCode) => toAnswer(resultClaim(stdout), stdout, exitCode),
    observe: hookedObserver(host, {
      busyTitle: /^[◐◑◒◓\u2801-\u28ff]/,
      idleTitle: /^✳/,
      conversation: '"type":"user"',
      async failure({ event, payload, at }, _transcript, request) {
        if (event !== "StopFailure") return undefined;
        const message = text(payload.last_assistant_message) ?? text(payload.error) ?? "The model API failed.";
        const limits = fields((await readSignal(host, request, "status"))?.payload.rate_limits);
        return (payload.error === "rate_limit" ? quotaStop : failedTurn)(message, at, limits);
      },
      loginProblem: problem,
    }),
    usage: (place) => claudeUsage(host, place),
    tend: async () => keepLogin(host, await login()),
    async loginSecrets(): Promise<string[]> {
      const user = await readUserConfig(host, line);
      const stored = await readText(host, loginOf(host, line, user).file);
      return [...secretsInText(stored), ...secretsInVariables(pickVariables(user.env, VARIABLES))];
    },
    ...programChecks(host, userLine, {
      install: "Install it with `npm install -g @anthropic-ai/claude-code`",
      signIn: "Run `claude auth login`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.",
      problem,
      findLogin: async () => findLogin(host, await readUserConfig(host, line)),
    }),
  };
}
