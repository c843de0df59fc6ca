import { relative } from "node:path/posix";
import type { Agent, AgentLaunch, AgentPlace } from "../../../domain/agent.ts";
import { type Environment, type Host, LOCAL_HOST } from "../../../domain/host.ts";
import { readText } from "./json.ts";
import { historyFile } from "./shared-login.ts";

const MAX_HISTORY_BYTES = 8 * 1024 * 1024;
const SECRET_VARIABLE = /(KEY|TOKEN|SECRET|PASSWORD|PASSPHRASE|_PAT)$/i;
/** In JSON, TOML or a `.env` file: a field that names a secret, and its value. */
const SECRET_FIELD =
  /(?:token|secret|password|authorization|api[_-]?key|(?<!env)_key|"(?:key|access|refresh))["']?[ \t]*[:=][ \t]*["']?(?:(?:Bearer|Basic|token) )?([\w.~+/=|:-]{12,})/gi;
/** The files of a launch that come from the user's login or settings. */
const CARRIED_FILE = /\/(logins\/.*|seed\/[^/]+)(?<!\.md)$|\/mcp\.json$/;

/** Not a path, an address or the name of a variable. An AWS key, of 40 characters, may start with a slash. */
function isSecret(value: string): boolean {
  return value.length >= 8 && !/^(~?\/(?![\w+/]{39}$)|\w+:\/\/|[A-Z]+(_[A-Z]+)+$)|\n/.test(value);
}

export function secretsInText(content: string | undefined): string[] {
  return [...(content ?? "").matchAll(SECRET_FIELD)].map(([, value = ""]) => value).filter(isSecret);
}

export function secretsInVariables(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    SECRET_VARIABLE.test(name)
      ? [value.trim()].filter(isSecret)
      : name.endsWith("_HEADERS")
        ? secretsInText(value)
        : [],
  );
}

/** Out of every sandbox's reach, and removed with the run. A runner keeps secrets off its disk. */
function recordFile(host: Host, { inputDir }: AgentPlace): string {
  if (host.name === LOCAL_HOST) return `${inputDir}.secrets`;
  return `${host.secretDir}/${relative(`${host.stateDir}/work`, inputDir).replaceAll("/", ".")}.secrets`;
}

/** Notes the secrets of each launch, so that they are still known after the user has changed them. */
export function withLoginSecrets(host: Host, agent: Agent): Agent {
  const recorded = async (place: AgentPlace): Promise<string[]> =>
    (await readText(host, recordFile(host, place)))?.match(/.+/g) ?? [];

  async function record(place: AgentPlace, launching: Promise<AgentLaunch>): Promise<AgentLaunch> {
    const [earlier, launch] = await Promise.all([recorded(place), launching]);
    const carried = launch.files.filter(({ path }) => CARRIED_FILE.test(path));
    const secrets = new Set([
      ...earlier,
      ...secretsInVariables(launch.command.env ?? {}),
      ...carried.flatMap(({ content }) => secretsInText(Buffer.from(content).toString())),
    ]);
    if (secrets.size === earlier.length) return launch;
    return { ...launch, files: [...launch.files, { path: recordFile(host, place), content: [...secrets].join("\n") }] };
  }

  return {
    ...agent,
    launch: (request) => record(request, agent.launch(request)),
    launchHeadless: (request) => record(request, agent.launchHeadless(request)),
    async loginSecrets(place): Promise<string[]> {
      const [launched, history, present = []] = await Promise.all([
        recorded(place),
        readText(host, historyFile(host), { offset: -MAX_HISTORY_BYTES, limit: MAX_HISTORY_BYTES }),
        // A run that an earlier version started has no record.
        agent.loginSecrets?.(place),
      ]);
      return [...new Set([...launched, ...secretsInText(history), ...present])];
    },
  };
}
