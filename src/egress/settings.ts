import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { badInput } from "../domain/errors.ts";
import type { Environment } from "../domain/host.ts";
import { readIfPresent, unlessThrown } from "../os/files.ts";
import { npmRegistries, parseNpmrc, userNpmrcPath } from "../os/npmrc.ts";
import { addressesIn, packageVariables, settingsFiles } from "../os/package-settings.ts";
import { configDir, expandHome, packageRoot } from "../os/paths.ts";
import { decodeText } from "../os/text.ts";
import type { ListSource, ProxySettings } from "./layout.ts";

const LIST_LIMIT = 16 * 1024 * 1024;

export function userListPath(env: NodeJS.ProcessEnv): string {
  return join(configDir(env), "allow-hosts");
}

function words(text: string | undefined): string[] {
  return (text ?? "").split(/[\s,]+/).filter(Boolean);
}

function wholeNumber(variable: string, text: string, least: number, most = 2 ** 31 - 1): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw badInput(
    `${variable} holds "${text}", which is not a whole number from ${least} to ${most}`,
    "Correct it, or unset it.",
  );
}

export function allowedPorts(env: NodeJS.ProcessEnv): number[] {
  const ports = words(env.CLEARANCE_ALLOW_PORTS).map((port) => wholeNumber("CLEARANCE_ALLOW_PORTS", port, 1, 65535));
  return ports.length > 0 ? ports : [443];
}

function fileList(path: string): ListSource {
  try {
    if (statSync(path).size > LIST_LIMIT) throw new Error("it is larger than 16 MiB");
    return { name: path, path, text: decodeText(readFileSync(path)) };
  } catch (cause) {
    throw badInput(
      `Could not read the allow-list ${path}: ${(cause as Error).message}`,
      "Mend the file, or correct CLEARANCE_ALLOW_HOSTS_FILES.",
      cause,
    );
  }
}

function lists(env: NodeJS.ProcessEnv, allowHosts: readonly string[]): ListSource[] {
  const inline = words(env.CLEARANCE_ALLOW_HOSTS);
  const files = (env.CLEARANCE_ALLOW_HOSTS_FILES ?? "").split(":").filter((path) => path.trim() !== "");
  if (inline.length + files.length === 0) files.push(join(packageRoot(), "clearance-allow-hosts"));
  const own = userListPath(env);
  return [
    { name: "CLEARANCE_ALLOW_HOSTS", text: inline.join("\n") },
    ...files.map((path) => fileList(resolve(expandHome(path.trim(), env.HOME)))),
    { name: "sandbox.allowHosts", text: allowHosts.join("\n") },
    existsSync(own) ? fileList(own) : { name: own, path: own, text: "" },
  ];
}

function upstreamOf(env: Environment): ProxySettings["upstream"] {
  const address = (text: string | undefined): string | undefined => {
    const url = text?.includes("://") ? text : `http://${text ?? ""}`;
    return url.startsWith("http://") && URL.canParse(url) ? url : undefined;
  };
  return {
    https: address(env.https_proxy || env.HTTPS_PROXY),
    http: address(env.http_proxy || env.HTTP_PROXY),
    except: words(env.no_proxy || env.NO_PROXY).map((name) => name.toLowerCase().replace(/^\*?\./, "")),
  };
}

/** Those in the user's settings for the other package managers. */
function otherRegistries(env: NodeJS.ProcessEnv): URL[] {
  const files = settingsFiles(env, env.HOME ?? homedir()).map(({ paths, filter }) => {
    const path = paths.find((each) => existsSync(each));
    return filter((path && unlessThrown(() => decodeText(readFileSync(path)))) ?? "");
  });
  return addressesIn([...files, ...Object.values(packageVariables(env))]);
}

/** `env` is this machine's, and `hostEnv` that of the host where the proxy runs. */
export function readSettings(
  env: NodeJS.ProcessEnv,
  hostEnv: Environment,
  allowHosts: readonly string[],
): ProxySettings {
  const number = (variable: string, fallback: number, least: number): number =>
    env[variable]?.trim() ? wholeNumber(variable, env[variable].trim(), least) : fallback;
  const registries = npmRegistries(parseNpmrc(readIfPresent(userNpmrcPath(env, env.HOME ?? homedir())) ?? ""), env);
  return {
    lists: lists(env, allowHosts),
    ports: allowedPorts(env),
    allowPrivate: env.CLEARANCE_ALLOW_PRIVATE_IPS === "1",
    dnsTtlMs: number("CLEARANCE_DNS_TTL_MS", 60_000, 0),
    idleTimeoutMs: number("CLEARANCE_IDLE_TIMEOUT_MS", 120_000, 0),
    maxSockets: number("CLEARANCE_MAX_SOCKETS", 1024, 1),
    registries: [...new Set([...registries.values(), ...otherRegistries(env)].map((url) => url.origin))],
    asksNpm: !registries.has("registry"),
    upstream: upstreamOf(hostEnv),
  };
}
