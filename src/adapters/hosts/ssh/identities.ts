import ssh2, { type AnyAuthMethod, type BaseAgent, type ParsedKey } from "ssh2";
import type { Host } from "../../../domain/host.ts";
import type { SshSettings } from "./settings.ts";

async function readKeys(local: Host, paths: string[]): Promise<ParsedKey[]> {
  const files = await Promise.all(paths.map((path) => local.read(path)));
  // A key with a passphrase does not parse, and is left to the agent.
  return files
    .flatMap((file) => (file ? ssh2.utils.parseKey(file.content) : []))
    .flatMap((key) => (key instanceof Error ? [] : key));
}

function agentLimitedTo(socket: string, allowed: ParsedKey[]): BaseAgent {
  const agent = new ssh2.OpenSSHAgent(socket);
  const list = agent.getIdentities.bind(agent);
  const isAllowed = (key: unknown): boolean =>
    allowed.some((each) => each.getPublicSSH().equals((key as ParsedKey).getPublicSSH()));
  agent.getIdentities = (done) => list((error, keys) => done(error, keys?.filter(isAllowed)));
  return agent;
}

/** The ways to log in, in the order to try them. */
export async function readIdentities(settings: SshSettings, local: Host): Promise<AnyAuthMethod[]> {
  const { user: username, agent, identityFiles, identitiesOnly } = settings;
  const keys = await readKeys(local, [...identityFiles, ...identityFiles.map((file) => `${file}.pub`)]);
  const methods: AnyAuthMethod[] = [];
  for (const key of keys) if (key.isPrivateKey()) methods.push({ type: "publickey", username, key });
  if (agent) methods.push({ type: "agent", username, agent: identitiesOnly ? agentLimitedTo(agent, keys) : agent });
  // Last, because it costs a round trip and few servers allow it.
  return [...methods, { type: "none", username }];
}
