import { basename, dirname } from "node:path/posix";
import type { Activity, AgentPlace, AgentRequest, ObserveRequest } from "../../../domain/agent.ts";
import { shellLine } from "../../../os/shell.ts";
import { afterLoginProblem, WORKING } from "../common/hooked-activity.ts";
import { parseFields, readText } from "../common/json.ts";
import { combine, type Setup } from "../common/launch-script.ts";
import { keepLogin, type Login, loginProblem, shareLogin } from "../common/shared-login.ts";
import type { Installation, Preset } from "./preset.ts";
import { agentPath } from "./state.ts";

const REFUSAL = /\b401\b|unauth|authentication|refresh|oauth/i;
/** Some programs renew a token only once it has run out, so their agents are refused until the keeper is done. */
const RENEWAL_MS = 90_000;

interface PresetLogin {
  carry(request: AgentRequest): Promise<Partial<Setup>>;
  tend(place: AgentPlace): Promise<void>;
  problem(): Promise<string | undefined>;
  /** Adds to an error what crew knows of the login. */
  explain(activity: Activity, request: ObserveRequest): Promise<Activity>;
}

/** Holds when the token that the last launch began with runs out. A launch that took no login leaves none. */
function expiryPath({ inputDir }: AgentPlace): string {
  return `${inputDir}/login-expiry`;
}

export function presetLogin({ host, line, userPath }: Installation, preset: Preset): PresetLogin {
  const login: Login | undefined = preset.login && {
    ...preset.login,
    line,
    file: userPath(preset.login.file),
    isNeeded: true,
  };
  const expiry = async (): Promise<number> => login?.expiresAt(parseFields(await readText(host, login.file))) ?? 0;
  const problem = async (): Promise<string | undefined> => login && loginProblem(host, login);

  return {
    async carry(request): Promise<Partial<Setup>> {
      const shared = login && (await shareLogin(host, login));
      if (shared === undefined || preset.login === undefined) return {};
      const target = agentPath(host, preset, request, preset.login.file);
      return combine(shared.setup, {
        files: [{ path: expiryPath(request), content: String(await expiry()) }],
        steps: [
          shellLine(["mkdir", "-p", dirname(target)]),
          shellLine(["ln", "-sf", `${shared.directory}/${basename(target)}`, target]),
        ],
      });
    },
    async tend(place): Promise<void> {
      if (login && (await host.read(expiryPath(place)))) await keepLogin(host, login);
    },
    problem,
    async explain(activity, request): Promise<Activity> {
      if (activity.kind !== "errored" || !REFUSAL.test(activity.message)) return activity;
      const [atLaunch, present, failure] = await Promise.all([
        readText(host, expiryPath(request)),
        expiry(),
        problem(),
      ]);
      if (atLaunch === undefined) return activity;
      if (present > Number(atLaunch)) return { ...activity, hasOldLogin: true };
      const isRenewing = failure === undefined && present <= Date.now() && Date.now() < present + RENEWAL_MS;
      return isRenewing ? WORKING : afterLoginProblem(failure, activity.message);
    },
  };
}
