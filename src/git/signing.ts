import { CrewError } from "../domain/errors.ts";
import type { Command, Host } from "../domain/host.ts";
import { describeFailure } from "../os/exec.ts";
import { answers, gitScript } from "./script.ts";
import sign from "./sh/sign.sh";
import trySigningScript from "./sh/try-signing.sh";

/** Long enough to touch a key or answer a dialog. */
const SIGNING_TIMEOUT_MS = 5 * 60_000;
const TRIAL_TIMEOUT_MS = 30_000;

async function signing(host: Host, clone: string, command: Command, timeoutMs: number): Promise<string> {
  const result = await host.exec(command, { timeoutMs });
  if (result.exitCode === 0) return result.stdout;
  throw new CrewError(`commit.gpgSign is set, but git could not sign: ${describeFailure(result)}`, {
    remedy: `Make "git commit -S" work in ${clone} without asking for anything, as by unlocking the key in ssh-agent or gpg-agent.`,
  });
}

/** Gives the branch's new tip, or undefined when there was nothing to sign. `published` are revisions to leave alone. */
export async function signBranch(
  host: Host,
  tip: { clone: string; branch: string; commit: string },
  published: readonly string[],
): Promise<string | undefined> {
  return answers(await signing(host, tip.clone, gitScript(sign, tip, ...published), SIGNING_TIMEOUT_MS), "signed")[0];
}

/** Gives the signature's format, or undefined when git is not set to sign. */
export async function trySigning(host: Host, clone: string): Promise<string | undefined> {
  return answers(await signing(host, clone, gitScript(trySigningScript, { clone }), TRIAL_TIMEOUT_MS), "format")[0];
}
