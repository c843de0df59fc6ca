import { isIP, isIPv6 } from "node:net";
import { domainToASCII } from "node:url";

export interface RuleList {
  rules: string[];
  /** Each names the list, the line and the text. */
  problems: string[];
}

const NAME = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63})*$/;

/** Lower case, punycode, no final dot and no brackets. Undefined for what is not a host. */
export function normalizeHost(text: string): string | undefined {
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  if (isIPv6(bare)) return domainToASCII(`[${bare}]`).slice(1, -1) || undefined;
  // domainToASCII would quietly cut the text at these, or decode it.
  if (/[\s/\\?#@:%]/.test(text)) return undefined;
  const host = domainToASCII(text).replace(/\.$/, "");
  return NAME.test(host) ? host : undefined;
}

export function normalizeRule(text: string): string | undefined {
  if (!text.startsWith("*.")) return normalizeHost(text);
  const domain = normalizeHost(text.slice(2));
  return domain === undefined || isIP(domain) ? undefined : `*.${domain}`;
}

export function parseRules(text: string, source: string): RuleList {
  const list: RuleList = { rules: [], problems: [] };
  text.split(/\r\n|\r|\n/).forEach((line, index) => {
    const written = line.replace(/#.*/, "").trim();
    if (written === "") return;
    const rule = normalizeRule(written);
    if (rule !== undefined) list.rules.push(rule);
    else
      list.problems.push(`${source}:${index + 1}: ${JSON.stringify(written.slice(0, 100))} is not a host or *.domain`);
  });
  return list;
}

export function isAllowed(rules: ReadonlySet<string>, host: string): boolean {
  const labels = host.split(".");
  return rules.has(host) || labels.some((_, index) => index > 0 && rules.has(`*.${labels.slice(index).join(".")}`));
}
