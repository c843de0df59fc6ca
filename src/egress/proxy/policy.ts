import { lookup } from "node:dns/promises";
import { portOf } from "../../os/npmrc.ts";
import { chooseAddress, privateReason } from "../addresses.ts";
import { FILES, type ListSource, type ProxySettings } from "../layout.ts";
import { isAllowed, normalizeHost, normalizeRule, parseRules } from "../rules.ts";
import { followFile } from "./followed-file.ts";
import { log } from "./log.ts";
import { npmDefaultRegistries } from "./npm-default.ts";

export interface Destination {
  host: string;
  port: number;
}

/** With `upstream`, the request goes to that proxy; else to `address`, which is the one that was checked. */
export type Verdict = { reason: string } | { address: string; upstream?: URL };

interface Policy extends ProxySettings {
  ruleSets: (() => ReadonlySet<string> | undefined)[];
}

const DNS_CACHE_LIMIT = 1000;
const answers = new Map<string, { addresses: string[]; at: number }>();

function ruleSetOf({ name, path, text }: ListSource): () => ReadonlySet<string> | undefined {
  const parse = (content: string): Set<string> => {
    const { rules, problems } = parseRules(content, name);
    for (const problem of problems.slice(0, 20)) log(`BAD-RULE ${problem}`);
    return new Set(rules);
  };
  if (path !== undefined) return followFile(path, parse);
  const rules = parse(text);
  return () => rules;
}

export const currentPolicy = followFile(FILES.settings, (text): Policy => {
  const settings: ProxySettings = JSON.parse(text);
  return { ...settings, ruleSets: settings.lists.map(ruleSetOf) };
});

async function resolve(host: string, ttlMs: number): Promise<string[]> {
  const known = answers.get(host);
  if (known && Date.now() - known.at < ttlMs) return known.addresses;
  const addresses = (await lookup(host, { all: true })).map(({ address }) => address);
  if (answers.size >= DNS_CACHE_LIMIT) answers.clear();
  answers.set(host, { addresses, at: Date.now() });
  return addresses;
}

function namesRegistry(registries: readonly string[], { host, port }: Destination): boolean {
  const canonical = (name: string | undefined): string | undefined => (name === "localhost" ? "127.0.0.1" : name);
  return registries
    .map((registry) => new URL(registry))
    .some((url) => canonical(normalizeHost(url.hostname)) === canonical(host) && portOf(url) === port);
}

function upstreamFor({ upstream }: Policy, host: string, isTunnel: boolean): URL | undefined {
  const address = isTunnel ? upstream.https : upstream.http;
  const isExcepted = upstream.except.some((name) => name === "*" || host === name || host.endsWith(`.${name}`));
  return address === undefined || isExcepted || /^(localhost|127\.[\d.]+|::1)$/.test(host)
    ? undefined
    : new URL(address);
}

function refusalByLists(policy: Policy, runHosts: readonly string[], { host, port }: Destination): string | undefined {
  if (!policy.ports.includes(port)) return `port not allowed: ${port}`;
  const own = new Set(runHosts.flatMap((rule) => normalizeRule(rule) ?? []));
  const ruleSets = [own, ...policy.ruleSets.map((rules) => rules())];
  return ruleSets.some((rules) => rules && isAllowed(rules, host)) ? undefined : `host not allowed: ${host}`;
}

/** Whether it is one of `sandbox.hostPorts`, on this machine's loopback. */
export function isHostPort({ host, port }: Destination): boolean {
  return (host === "localhost" || host === "127.0.0.1") && (currentPolicy()?.hostPorts?.includes(port) ?? false);
}

/** In clearance's order: port, allow-list, DNS, address. An npm registry of the user's is exempt from all but DNS. */
export async function decide(runHosts: readonly string[], to: Destination, isTunnel: boolean): Promise<Verdict> {
  const policy = currentPolicy();
  if (policy === undefined) return { reason: "the proxy has no settings" };
  if (isHostPort(to)) return { address: "localhost" };
  const isRegistry = async (): Promise<boolean> =>
    namesRegistry(policy.registries, to) || (policy.asksNpm && namesRegistry(await npmDefaultRegistries(), to));
  const reason = refusalByLists(policy, runHosts, to);
  if (reason !== undefined && !(await isRegistry())) return { reason };

  const upstream = upstreamFor(policy, to.host, isTunnel);
  let addresses: string[];
  try {
    addresses = await resolve(to.host, policy.dnsTtlMs);
  } catch (error) {
    // Behind a company's proxy, often only that proxy can resolve outside names.
    return upstream ? { address: to.host, upstream } : { reason: (error as Error).message };
  }
  const address = chooseAddress(addresses, policy.allowPrivate) ?? chooseAddress(addresses, await isRegistry());
  if (address !== undefined) return { address, upstream };
  return { reason: privateReason(to.host) };
}
