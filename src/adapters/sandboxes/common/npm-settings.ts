import type { Environment, Host, HostFacts } from "../../../domain/host.ts";
import {
  expandReferences,
  npmRegistries,
  parseNpmrc,
  portOf,
  userNpmrcPath,
  VARIABLE_REFERENCE,
} from "../../../os/npmrc.ts";
import { addressesIn, certificatesIn, NPM_KEY, packageVariables, settingsFiles } from "../../../os/package-settings.ts";
import { expandHome } from "../../../os/paths.ts";
import { decodeText } from "../../../os/text.ts";

export interface NpmSettings {
  /** An .npmrc with no secret in it, for a command that has the variables `env`. */
  render(env: Environment): string;
  cafile: string | undefined;
  /** The other package managers' settings, by their place under HOME, and the certificates that those name. */
  others: { target: string; content: string }[];
  certificates: string[];
  /** `hostPorts`, and those of registries on the host's loopback, which programs do not ask a proxy for. */
  loopbackPorts: number[];
}

const LOGIN_BY_REFERENCE = /^(\/\/.*:)?(_authToken|_auth|_password|username)=\$\{\w+\??\}$/;

/** Where npm's machine-wide settings may be, the one that counts most last. They too can hold tokens. */
export function globalNpmrcPaths({ env }: HostFacts): string[] {
  const prefixes = (env.PATH ?? "").split(":").flatMap((path) => /^(\/.*)\/bin\/?$/.exec(path)?.[1] ?? []);
  return [...prefixes, ""].map((prefix) => `${prefix}/etc/npmrc`).reverse();
}

/** Settings of several lines, such as `omit[]=optional`. */
function npmLists(text: string): string[] {
  const lines = text.split(/\r?\n/).map((line) => line.replace(/\s[#;].*/, "").trim());
  return lines.filter((line) => NPM_KEY.test(/^([\w-]+)\[\]\s*=/.exec(line)?.[1] ?? ""));
}

async function readOthers(host: Host): Promise<NpmSettings["others"]> {
  const files = settingsFiles(host.env, host.home).map(async ({ paths, target, filter }) => {
    const file = (await Promise.all(paths.map((path) => host.read(path).catch(() => undefined)))).find(Boolean);
    return { target, content: file ? filter(decodeText(file.content)) : "" };
  });
  return (await Promise.all(files)).filter(({ content }) => content !== "");
}

export async function readNpmSettings(host: Host, hostPorts: readonly number[] = []): Promise<NpmSettings> {
  const paths = [...globalNpmrcPaths(host), userNpmrcPath(host.env, host.home)];
  const [others, ...files] = await Promise.all([readOthers(host), ...paths.map((path) => host.read(path))]);
  const texts = [...others.map(({ content }) => content), ...Object.values(packageVariables(host.env))];
  const settings = parseNpmrc(...files.map((file) => (file ? decodeText(file.content) : "")));
  const registries = npmRegistries(settings, host.env);
  const cafile = expandHome(expandReferences(settings.get("cafile") ?? "", host.env), host.home) || undefined;
  const lines = [
    ...[...registries].map(([key, url]) => `${key}=${url.href}`),
    ...[...settings].filter(([key]) => NPM_KEY.test(key)).map(([key, value]) => `${key}=${JSON.stringify(value)}`),
    ...files.flatMap((file) => (file ? npmLists(decodeText(file.content)) : [])),
    ...(cafile ? [`cafile=${cafile}`] : []),
    ...[...settings].map(([key, value]) => `${key}=${value}`).filter((line) => LOGIN_BY_REFERENCE.test(line)),
  ];
  const loopback = [...registries.values(), ...addressesIn(texts)].filter((url) =>
    ["localhost", "127.0.0.1"].includes(url.hostname),
  );
  return {
    // A reference to an unset variable would be sent as the token, and makes Yarn fail.
    render: (env) =>
      lines
        .filter((line) => [...line.matchAll(VARIABLE_REFERENCE)].every(([, name = ""]) => env[name]))
        .map((line) => `${line}\n`)
        .join(""),
    cafile,
    others,
    certificates: certificatesIn(texts),
    loopbackPorts: [...new Set([...hostPorts, ...loopback.map(portOf)])],
  };
}
