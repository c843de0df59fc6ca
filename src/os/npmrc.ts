import { parse } from "ini";

export const VARIABLE_REFERENCE = /\$\{(\w+)\??\}/g;

export function userNpmrcPath(env: NodeJS.ProcessEnv, home: string): string {
  return env.NPM_CONFIG_USERCONFIG || env.npm_config_userconfig || `${home}/.npmrc`;
}

/** A later file beats an earlier one. References to variables are left as written; lists and sections are left out. */
export function parseNpmrc(...files: string[]): Map<string, string> {
  const settings = files.flatMap((text) => Object.entries(parse(text)));
  return new Map(settings.flatMap(([key, value]) => (typeof value === "object" ? [] : [[key, String(value)]])));
}

export function expandReferences(value: string, env: NodeJS.ProcessEnv): string {
  return value.replace(VARIABLE_REFERENCE, (_, name: string) => env[name] ?? "");
}

export function registryVariable(env: NodeJS.ProcessEnv): string | undefined {
  // pnpm and yarn export the settings of the repository that they run in, which are not the user's own.
  const mayBeRepositorys = /^(?!npm\/)./.test(env.npm_config_user_agent ?? "");
  return env.NPM_CONFIG_REGISTRY || (mayBeRepositorys ? undefined : env.npm_config_registry) || undefined;
}

/** The registries that the user's settings name, by key (`registry`, `@scope:registry`), without any login. */
export function npmRegistries(settings: ReadonlyMap<string, string>, env: NodeJS.ProcessEnv): Map<string, URL> {
  const named = [...settings, ["registry", registryVariable(env) ?? ""] as const];
  const registries = new Map<string, URL>();
  for (const [key, value] of named) {
    const address = expandReferences(value, env);
    if (!/^(@[^:]+:)?registry$/.test(key) || !/^https?:/i.test(address) || !URL.canParse(address)) continue;
    registries.set(key, Object.assign(new URL(address), { username: "", password: "" }));
  }
  return registries;
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}
