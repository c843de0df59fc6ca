import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { CrewError } from "../../../model/errors.ts";
import type { Environment } from "../../../model/host.ts";
import { readIfPresent, replaceFile } from "../../../os/files.ts";
import { configDir } from "../../../os/paths.ts";
import { isVariableName, quote } from "../../../os/shell.ts";
import { decodeText } from "../../../os/text.ts";

const LARGEST_BYTES = 256 * 1024;
const HEADING = "# Variables for the groundcrew service, as NAME=value. Restart it after a change.\n";

export function secretsFile(): string {
  return join(configDir(), "service.env");
}

/** Empty when there is no such file. */
export function readSecrets(path: string): Environment {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) return {};
  const refuse = (why: string, remedy: string): never => {
    throw new CrewError(`${path} ${why}`, { kind: "input", remedy });
  };
  if (stats.mode & 0o077) refuse("holds secrets, and other users have access to it", `Run: chmod 600 ${quote(path)}`);
  if (stats.size > LARGEST_BYTES) refuse("is over the limit of 256 KiB", "Keep only NAME=value lines in it.");
  const text = decodeText(readFileSync(path));
  if (/[\0\ufffd]/.test(text)) refuse("is not UTF-8 text", "Save it as UTF-8.");
  // Some versions of Node take an indent for part of a name.
  const secrets = parseEnv(text.replace(/^[ \t]+/gm, "")) as Environment;
  // The line itself is not shown, since it may be a secret.
  if (!Object.keys(secrets).every(isVariableName)) refuse("has a line that is not NAME=value", "Correct or delete it.");
  return secrets;
}

function assignment(name: string, value: string): string {
  const line = ["'", '"', "`"]
    .map((mark) => `${name}=${mark}${value}${mark}\n`)
    .find((each) => parseEnv(each)[name] === value);
  if (line !== undefined) return line;
  throw new CrewError(`The value of ${name} has every kind of quote, so it cannot be saved`, {
    kind: "input",
    remedy: "Unset it, or change it.",
  });
}

/** What is in the file stays, comments included, except for earlier values of the same names. */
export function saveSecrets(path: string, secrets: Environment): void {
  const earlier = new RegExp(
    String.raw`^[ \t]*(export +)?(${Object.keys(secrets).join("|")}) *= *('[^']*'|"[^"]*"|\x60[^\x60]*\x60)?.*\r?\n?`,
    "gm",
  );
  const kept = (readIfPresent(path) ?? HEADING).trim().replace(earlier, "").trim();
  const added = Object.entries(secrets).map(([name, value]) => assignment(name, value));
  replaceFile(path, `${kept}\n${added.join("")}`);
}
