import { join } from "node:path";
import type { ForgeRepository } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { decodeText } from "../../../os/text.ts";

const URL_STYLE = /^(https?|git|ssh|git\+ssh|ssh\+git):\/\/(?:[^/]*@)?(\w[\w.-]*)(:\d*)?\/(.*)$/;
const SCP_STYLE = /^(?:[^/:]*@)?(\w[\w.-]*):(?!\/\/)(.*)$/;
const REPOSITORY_PATH = /^\/?(\w[\w.-]*)\/([\w.-]+?)(?:\.git)?\/*$/;

interface Address {
  hostname: string;
  /** With its colon, or empty. */
  webPort: string;
  overSsh: boolean;
  path: string;
}

function parseAddress(remote: string): Address | undefined {
  const url = URL_STYLE.exec(remote);
  if (url !== null) {
    const [, scheme = "", hostname = "", port = "", path = ""] = url;
    const webPort = scheme.startsWith("http") && port !== ":443" ? port : "";
    return { hostname, webPort, overSsh: scheme.includes("ssh"), path };
  }
  const [, hostname, path = ""] = SCP_STYLE.exec(remote) ?? [];
  return hostname === undefined ? undefined : { hostname, webPort: "", overSsh: true, path };
}

/** Read from gh's own file: asking an unknown server whether it is GitHub would send it the enterprise token. */
async function enterpriseServers(host: Host): Promise<string[]> {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME, GH_HOST } = host.env;
  const directory = GH_CONFIG_DIR || join(XDG_CONFIG_HOME || join(host.home, ".config"), "gh");
  const file = await host.read(join(directory, "hosts.yml"));
  const keys = file === undefined ? [] : [...decodeText(file.content).matchAll(/^["']?(\w[\w.-]*(?::\d+)?)["']?:/gm)];
  return [GH_HOST, ...keys.map((key) => key[1])].flatMap((server) => (server ? server.toLowerCase() : []));
}

async function serverAt(host: Host, { hostname, webPort, overSsh }: Address): Promise<string | undefined> {
  const hosted = /^(?:www\.|ssh\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(hostname)?.[1];
  if (hosted !== undefined) return hosted;
  const servers = await enterpriseServers(host);
  return servers.find((server) => (overSsh ? server.split(":")[0] === hostname : server === hostname + webPort));
}

async function behindAlias(host: Host, alias: string): Promise<string> {
  const { stdout } = await host.exec({ argv: ["ssh", "-G", "--", alias] }, { timeoutMs: 10_000 });
  return (/^hostname (\S+)/m.exec(stdout)?.[1] ?? alias).toLowerCase();
}

/** In lower case, as GitHub ignores case, so that one repository has one spelling. */
export async function locate(host: Host, remoteUrl: string): Promise<ForgeRepository | undefined> {
  const typed = remoteUrl.trim();
  const address = parseAddress(typed.replace(/^[\w+]+:\/\//, (scheme) => scheme.toLowerCase()));
  const [, owner, name] = REPOSITORY_PATH.exec(address?.path.toLowerCase() ?? "") ?? [];
  if (address === undefined || owner === undefined || name === undefined || /^\.\.?$/.test(name)) return undefined;
  let server = await serverAt(host, { ...address, hostname: address.hostname.toLowerCase() });
  if (server === undefined && address.overSsh) {
    server = await serverAt(host, { ...address, hostname: await behindAlias(host, address.hostname) });
  }
  return server === undefined ? undefined : { host: server, owner, name };
}
