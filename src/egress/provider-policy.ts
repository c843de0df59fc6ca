import pMemoize from "p-memoize";
import type { Check } from "../domain/check.ts";
import type { Host } from "../domain/host.ts";
import type { NetworkRule } from "../domain/runner.ts";
import type { Egress, GrantRequest, NetworkGrant } from "../domain/sandbox.ts";
import { batched } from "../os/batch.ts";
import { execOrThrow } from "../os/exec.ts";
import { scriptCommand } from "../os/shell.ts";
import { checkLists, type EgressOptions } from "./egress.ts";
import { grantId, proxyDirectory, proxyPortOf } from "./layout.ts";
import { parseRules } from "./rules.ts";
import { readSettings } from "./settings.ts";
import readHosts from "./sh/read-hosts.sh";

export interface PolicyOptions extends EgressOptions {
  apply(rules: readonly NetworkRule[]): Promise<unknown>;
  /** What crew itself must reach from there. */
  ownHosts(): Promise<string[]>;
}

type Change = { run: string; hosts: readonly string[] | undefined } | undefined;

/**
 * The allow-list as a provider's policy for the whole host: the lists, and what each of its runs needs. The runs'
 * hosts are kept on the host, so that every crew that uses it applies the same union.
 */
export function openPolicyEgress(host: Host, options: PolicyOptions): Egress {
  const directory = `${proxyDirectory(host.stateDir)}/hosts`;
  const settings = (): ReturnType<typeof readSettings> => readSettings(options.env, host.env, options.allowHosts);
  const ownHosts = pMemoize(options.ownHosts);

  const apply = batched(async (changes: Change[]) => {
    const granted = changes.flatMap((change) =>
      change?.hosts ? [{ path: `${directory}/${grantId(change.run)}`, content: `${change.hosts.join("\n")}\n` }] : [],
    );
    const revoked = changes.flatMap((change) => (change && !change.hosts ? [grantId(change.run)] : []));
    const [, ofRuns, own] = await Promise.all([
      host.write(granted),
      execOrThrow(host, scriptCommand(readHosts, { directory }, ...revoked), "Could not read the runs' hosts"),
      ownHosts(),
    ]);
    const { lists, registries } = settings();
    const texts = [...lists.map(({ text }) => text), ...registries.map((url) => new URL(url).hostname), ...own, ofRuns];
    const domains = new Set(parseRules(texts.join("\n"), "the allow-list").rules);
    await options.apply([...domains].sort().map((domain) => ({ domain, action: "allow" })));
    return changes.map(() => undefined);
  });

  return {
    async grant(request: GrantRequest): Promise<NetworkGrant> {
      await apply(request);
      return { directory, proxyPort: proxyPortOf(request), ports: request.ports };
    },
    revoke: (run) => apply({ run, hosts: undefined }),
    refresh: () => apply(undefined),
    // The provider does not say what it has refused.
    denied: async () => [],
    check: async (): Promise<Check[]> => [checkLists(settings())],
  };
}
