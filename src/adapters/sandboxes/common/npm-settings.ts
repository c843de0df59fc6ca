import type { Environment, Host, HostFacts } from "../../../domain/host.ts";
import {
  expandReferences,
  npmRegistries,
  parseNpmrc,
  portOf,
  userNpmrcPath,
  VARIABLE_REFERENCE,
} from "../../../os/npmrc.ts";
import { expandHome } from "../../../os/paths.ts";
import { decodeText } from "../../../os/text.ts";

export interface NpmSettings {
  /** An .npmrc with no secret in it, for a command that has the variables `env`. */
  render(env: Environment): string;
  cafile: string | undefined;
  /** Of registries on the host's loopback, which programs do not ask a proxy for. */
  loopbackPorts: number[];
}

const HARMLESS = /^(ca|strict-ssl|always-auth|ignore-scripts|legacy-peer-deps|save-exact|min(imum)?-release-age)$/;
const LOGIN_BY_REFERENCE = /^(\/\/.*:)?(_authToken|_auth|_password|username)=\$\{\w+\??\}$/;

/** Where npm's machine-wide settings may be, the one that counts most last. They too can hold tokens. */
export function globalNpmrcPaths({ env }: HostFacts): string[] {
  const prefixes = (env.PATH ?? "").split(":").flatMap((path) => /^(\/.*)\/bin\/?$/.exec(path)?.[1] ?? []);
  return [...prefixes, ""].map((prefix) => `${prefix}/etc/npmrc`).reverse();
}

export async function readNpmSettings(host: Host): Promise<NpmSettings> {
  const paths = [...globalNpmrcPaths(host), userNpmrcPath(host.env, host.home)];
  const files = await Promise.all(paths.map((path) => host.read(path)));
  const settings = parseNpmrc(...files.map((file) => (file ? decodeText(file.content) : "")));
  const registries = npmRegistries(settings, host.env);
  const cafile = expandHome(expandReferences(settings.get("cafile") ?? "", host.env), host.home) || undefined;
  const lines = [
    ...[...registries].map(([key, url]) => `${key}=${url.href}`),
    ...[...settings].filter(([key]) => HARMLESS.test(key)).map(([key, value]) => `${key}=${JSON.stringify(value)}`),
    ...(cafile ? [`cafile=${cafile}`] : []),
    ...[...settings].map(([key, value]) => `${key}=${value}`).filter((line) => LOGIN_BY_REFERENCE.test(line)),
  ];
  const loopback = [...registries.values()].filter((url) => ["localhost", "127.0.0.1"].includes(url.hostname));
  return {
    // A reference to an unset variable would be sent as the token, and makes Yarn fail.
    render: (env) =>
      lines
        .filter((line) => [...line.matchAll(VARIABLE_REFERENCE)].every(([, name = ""]) => env[name]))
        .map((line) => `${line}\n`)
        .join(""),
    cafile,
    loopbackPorts: [...new Set(loopback.map(portOf))],
  };
}
