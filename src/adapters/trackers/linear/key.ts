import { readFileSync, statSync } from "node:fs";
import { badInput } from "../../../domain/errors.ts";
import { unlessMissing } from "../../../os/files.ts";
import { quote } from "../../../os/shell.ts";
import { decodeText } from "../../../os/text.ts";
import { KEY_VARIABLE } from "./options.ts";

export interface ApiKey {
  value: string;
  /** `LINEAR_API_KEY`, or the file's path. */
  source: string;
}

export const NEW_KEY_REMEDY =
  "Create a personal API key in Linear (Settings > Security & access), then set LINEAR_API_KEY or put it in the file that linear.apiKeyFile names.";

function readKeyFile(path: string): string {
  const stats = unlessMissing(() => statSync(path));
  if (!stats?.isFile()) {
    throw badInput(`linear.apiKeyFile names no file: ${path}`, NEW_KEY_REMEDY);
  }
  if (stats.mode & 0o077) {
    throw badInput(`Other users have access to the Linear key in ${path}`, `Run: chmod 600 ${quote(path)}`);
  }
  return decodeText(readFileSync(path));
}

export function findApiKey(apiKeyFile: string | undefined, env: NodeJS.ProcessEnv): ApiKey {
  const variable = env[KEY_VARIABLE]?.trim() ?? "";
  const key =
    variable || apiKeyFile === undefined
      ? { value: variable, source: KEY_VARIABLE }
      : { value: readKeyFile(apiKeyFile).trim(), source: apiKeyFile };
  if (/^(Bearer )?[!-~]+$/.test(key.value)) return key;
  const fault = key.value ? `${key.source} holds more than a Linear API key` : `No Linear API key in ${key.source}`;
  throw badInput(fault, NEW_KEY_REMEDY);
}
