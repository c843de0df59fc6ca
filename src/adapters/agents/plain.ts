import type { Agent, AgentLaunch, AgentRequest } from "../../domain/agent.ts";
import type { Host } from "../../domain/host.ts";
import { toAnswer } from "./common/answer.ts";
import type { CommandLine } from "./common/command-line.ts";
import { readText } from "./common/json.ts";
import { AS_ARGUMENT, buildLaunch, combine, tagsIn, untilExit } from "./common/launch-script.ts";
import { programChecks } from "./common/program-check.ts";
import { userFiles } from "./common/user-files.ts";

/** Any command that takes a prompt, does the work and exits. */
export function plainAgent(host: Host, line: CommandLine): Agent {
  const tagsPath = (inputDir: string, sequence: number): string => `${inputDir}/tags-${sequence}`;

  async function launch(request: AgentRequest): Promise<AgentLaunch> {
    const tags = tagsIn(request.prompt).join("\n");
    const files = tags === "" ? [] : [{ path: tagsPath(request.inputDir, request.sequence), content: tags }];
    const setup = combine({ files }, request.confined ? await userFiles(host, line) : {});
    return buildLaunch(host, line, request, setup, { args: [], prompt: AS_ARGUMENT });
  }

  return {
    interactive: false,
    launch,
    launchHeadless: launch,
    readAnswer: (stdout, exitCode) => toAnswer({ text: stdout.trim() }, stdout, exitCode),
    observe: async ({ inputDir, sequence }) => untilExit((await readText(host, tagsPath(inputDir, sequence))) ?? ""),
    usage: async () => [],
    tend: async () => {},
    ...programChecks(host, line),
  };
}
