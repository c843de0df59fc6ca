import type { ServerHostKeyAlgorithm } from "ssh2";
import { CrewError } from "../../../domain/errors.ts";
import type { Host } from "../../../domain/host.ts";
import { shellCommand, shellLine } from "../../../os/shell.ts";
import { type SshConfig, type SshSettings, sshAsTyped } from "./settings.ts";

const ALGORITHMS: ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
];
const FIND = 'name=$1; shift; for file; do [ -f "$file" ] && ssh-keygen -F "$name" -f "$file"; done';

export interface HostKeys {
  /** Those with a known key first, so that a runner with several keys shows one that can be checked. */
  algorithms: ServerHostKeyAlgorithm[];
  /** Whether a certificate authority vouches for the runner. */
  certified: boolean;
  refusal(key: Buffer): CrewError | undefined;
}

export async function readHostKeys(config: SshConfig, settings: SshSettings, local: Host): Promise<HostKeys> {
  const { stdout } = await local.exec(shellCommand(FIND, settings.knownAs, ...settings.knownHostsFiles));
  const entries = [...stdout.matchAll(/^[ \t]*(?:(@\S+)[ \t]+)?[^#\s]\S*[ \t]+(\S+)[ \t]+(\S+)/gm)].map(
    ([, marker, type, key]) => ({ marker, type, key }),
  );
  const trusted = entries.filter(({ marker }) => marker === undefined);
  const known = ALGORITHMS.filter((name) => trusted.some(({ type }) => type === name.replace(/^rsa-.*/, "ssh-rsa")));
  const accept = `run \`${shellLine([...sshAsTyped(config), config.name])}\` once, check the fingerprint and accept it`;
  const refuse = (fault: string, remedy: string): CrewError =>
    new CrewError(`The host key of the runner ${config.name} ${fault}`, { kind: "unavailable", remedy });
  return {
    algorithms: [...new Set([...known, ...ALGORITHMS])],
    certified: entries.some(({ marker }) => marker === "@cert-authority"),
    refusal(offered): CrewError | undefined {
      const matching = entries.filter(({ key }) => key === offered.toString("base64"));
      if (matching.some(({ marker }) => marker === "@revoked")) {
        return refuse("is revoked", `Give the runner a new host key, then ${accept}.`);
      }
      if (matching.some(({ marker }) => marker === undefined)) return undefined;
      if (trusted.length > 0) {
        const forget = shellLine(["ssh-keygen", "-R", settings.knownAs, "-f", settings.knownHostsFiles[0] ?? ""]);
        return refuse(
          "has changed, so this may be another machine",
          `If you expected that, run \`${forget}\`, then ${accept}.`,
        );
      }
      return refuse("is unknown", `To trust it, ${accept}.`);
    },
  };
}
