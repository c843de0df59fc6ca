import type { Check } from "../../../domain/check.ts";
import type { Command, Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { FILTERED_ARCHITECTURES } from "./seccomp.ts";
import type { Survey } from "./survey.ts";

function fail(detail: string, remedy: string): Check {
  return { name: "sandbox", result: "fail", detail, remedy };
}

function namespaceRemedy(bwrap: string): string {
  const profile = `abi <abi/4.0>, profile bwrap ${bwrap} flags=(unconfined) { userns, }`;
  return [
    "Allow bubblewrap to make user namespaces. On Ubuntu 24.04 and later, where AppArmor restricts them:",
    `  echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`,
    "Elsewhere: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1",
    "A container must be started with user namespaces allowed.",
  ].join("\n");
}

export async function checkBubblewrap(host: Host, survey: Survey, probe: Command): Promise<Check> {
  if (survey.bwrap === undefined || survey.socat === undefined) {
    const missing = [...(survey.bwrap ? [] : ["bubblewrap"]), ...(survey.socat ? [] : ["socat"])];
    return fail(
      `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not installed`,
      `Run: sudo apt install ${missing.join(" ")} (or the same with dnf or pacman).`,
    );
  }
  if (!FILTERED_ARCHITECTURES.includes(host.arch)) {
    return fail(`crew cannot protect the terminal on ${host.arch}`, "Run agents on an x64 or arm64 machine.");
  }
  const result = await host.exec(probe, { timeoutMs: 30_000 });
  if (result.exitCode === 0) return { name: "sandbox", result: "pass", detail: "bubblewrap" };
  return fail(
    `bubblewrap cannot start a sandbox: ${describeFailure(result)}`,
    /namespace|uid map|RTM_NEW|not permitted/i.test(result.stderr)
      ? namespaceRemedy(survey.bwrap)
      : "Check the paths in sandbox.readable and sandbox.writable, and that `bwrap --ro-bind / / true` runs.",
  );
}
