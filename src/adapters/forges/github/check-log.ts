import type { FailingCheck, ForgeRepository } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { shellCommand } from "../../../os/shell.ts";
import { inert } from "../../../os/text.ts";
import { fullName } from "./access.ts";
import { ghVariables, TIMEOUT_MS } from "./gh.ts";

const TAIL_LINES = 150;
const LINE_BYTES = 1000;
const TAIL_CHARACTERS = 16_000;
const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;

/**
 * A log may be hundreds of megabytes, so only its tail comes through the pipe: the lines up to the job's last error,
 * else up to the clean-up. An error in the clean-up counts only when the job itself had none.
 * Newer versions of gh print colour codes only when allowed to, and older ones do not know the flag.
 */
const SCRIPT = `export LC_ALL=C
allow=
case $(gh api --help 2>/dev/null) in *--allow-escape-sequences*) allow=--allow-escape-sequences ;; esac
{ gh api $allow "$1" 2>/dev/null || echo failed >&2; } | cut -b 1-${LINE_BYTES} | awk -v size=${TAIL_LINES} '
  function keep(last,  at) {
    kept = 0
    for (at = (last >= size ? last - size + 1 : 1); at <= last; at++) tail[++kept] = ring[at % size]
  }
  !cleaning && /^[^ ]* Post job cleanup\\./ { cleaning = 1; settled = failed; if (!failed) keep(NR - 1) }
  { ring[NR % size] = $0 }
  !settled && /^[^ ]* ##\\[error\\]/ { failed = 1; keep(NR) }
  END { if (!failed && !cleaning) keep(NR); for (line = 1; line <= kept; line++) print tail[line] }'`;

export async function checkLog(
  host: Host,
  repository: ForgeRepository,
  { logId = "" }: FailingCheck,
): Promise<string | undefined> {
  if (!/^\d+$/.test(logId)) return undefined;
  const command = shellCommand(SCRIPT, `repos/${fullName(repository)}/actions/jobs/${logId}/logs`);
  const result = await host.exec({ ...command, env: ghVariables(repository.host) }, { timeoutMs: TIMEOUT_MS });
  if (result.exitCode !== 0 || /^failed$/m.test(result.stderr)) return undefined;
  const text = inert(result.stdout.replace(TIMESTAMP, "")).trimEnd();
  if (text.length <= TAIL_CHARACTERS) return text || undefined;
  return text.slice(text.indexOf("\n", text.length - TAIL_CHARACTERS) + 1);
}
