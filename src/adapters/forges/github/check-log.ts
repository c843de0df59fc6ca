import type { FailingCheck, ForgeRepository } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { scriptCommand } from "../../../os/shell.ts";
import { inert } from "../../../os/text.ts";
import { fullName } from "./access.ts";
import { ghVariables, TIMEOUT_MS } from "./gh.ts";
import logTail from "./sh/log-tail.sh";

const TAIL_CHARACTERS = 16_000;
const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;

export async function checkLog(
  host: Host,
  repository: ForgeRepository,
  { logId = "" }: FailingCheck,
): Promise<string | undefined> {
  if (!/^\d+$/.test(logId)) return undefined;
  const command = scriptCommand(logTail, { endpoint: `repos/${fullName(repository)}/actions/jobs/${logId}/logs` });
  const result = await host.exec({ ...command, env: ghVariables(repository.host) }, { timeoutMs: TIMEOUT_MS });
  if (result.exitCode !== 0 || /^failed$/m.test(result.stderr)) return undefined;
  const text = inert(result.stdout.replace(TIMESTAMP, "")).trimEnd();
  if (text.length <= TAIL_CHARACTERS) return text || undefined;
  return text.slice(text.indexOf("\n", text.length - TAIL_CHARACTERS) + 1);
}
