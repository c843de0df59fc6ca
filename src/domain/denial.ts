import type { DenialCause, DeniedHost } from "./sandbox.ts";

type Denial = Pick<DeniedHost, "host" | "port" | "reason">;

/** Told from the proxy's own words, since a proxy that an earlier version of crew started gives nothing else. */
export function denialCause({ reason }: Denial): DenialCause {
  if (reason.startsWith("host not allowed")) return "unlisted";
  if (reason.startsWith("port not allowed")) return "port";
  if (reason.startsWith("getaddrinfo")) return "dns";
  return /^(private IP blocked|no public address)/.test(reason) ? "private" : "other";
}

/** Why the host was not reached, and what would mend that. */
export function explainDenial(denial: Denial): { why: string; remedy: string } {
  const { host, port, reason } = denial;
  const setting = "wherever crew runs, which counts from the next launch";
  switch (denialCause(denial)) {
    case "unlisted":
      return { why: "it is not on the allow-list", remedy: `\`crew allow ${host}\` lets it through` };
    case "port":
      return {
        why: `port ${port} is not allowed`,
        remedy: `add ${port} to CLEARANCE_ALLOW_PORTS (443 unless set) ${setting}; the host must be allowed too`,
      };
    case "dns":
      return {
        why: `it is allowed, but its name does not resolve (${reason})`,
        remedy: "check the spelling, and the DNS or VPN of the machine that the run is on",
      };
    case "private":
      return {
        why: "it is allowed, but is at a private address",
        remedy: `set CLEARANCE_ALLOW_PRIVATE_IPS=1 ${setting}`,
      };
    case "other":
      return { why: reason, remedy: "check that it is up, and that the machine that the run is on can reach it" };
  }
}

export function destinationOf({ host, port }: Denial): string {
  return port === 443 ? host : `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function describeDenial(denial: Denial): string {
  const { why, remedy } = explainDenial(denial);
  return `${destinationOf(denial)}: ${why}; ${remedy}`;
}
