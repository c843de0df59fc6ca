import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../../domain/errors.ts";
import type { Environment } from "../../domain/host.ts";
import { replaceFile } from "../../os/files.ts";
import { configDir } from "../../os/paths.ts";
import { quote } from "../../os/shell.ts";
import { decodeText } from "../../os/text.ts";

const MAX_BYTES = 256 * 1024;
const HEADING = "# Variables for the groundcrew service, as NAME=value. Restart it after a change.\n";

// Not util.parseEnv, which drops a line that it cannot read in silence, and differs between versions of Node.
// A value is one word, as in a shell: quoted pieces, which may span lines, and bare ones. Nothing is expanded.
const ENTRY =
  /[ \t]*(?:(?:export +)?([A-Za-z_]\w*) *= *(?=[^ ])((?:'[^']*'|"[^"]*"|[^\s'"])*)(?!\S)[ \t]*)?(?:#.*)?\n/y;

interface Entry {
  text: string;
  /** Undefined for a comment or a blank line. */
  name: string | undefined;
  value: string;
}

export function secretsFile(): string {
  return join(configDir(), "service.env");
}

function readEntries(path: string): Entry[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) return [];
  const refuse = (why: string, remedy: string): never => {
    throw badInput(`${path} ${why}`, remedy);
  };
  if (stats.mode & 0o077) refuse("holds secrets, and other users have access to it", `Run: chmod 600 ${quote(path)}`);
  if (stats.size > MAX_BYTES) refuse("is over the limit of 256 KiB", "Keep only NAME=value lines in it.");
  const source = `${decodeText(readFileSync(path)).replace(/\r\n?/g, "\n").trimEnd()}\n`;
  if (/[\0\ufffd]/.test(source)) refuse("is not UTF-8 text", "Save it as UTF-8.");

  const entries: Entry[] = [];
  for (ENTRY.lastIndex = 0; ENTRY.lastIndex < source.length; ) {
    const at = ENTRY.lastIndex;
    // The line itself is not shown, since it may be a secret.
    const [text = "", name, word = ""] =
      ENTRY.exec(source) ??
      refuse(
        `is not NAME=value at line ${source.slice(0, at).split("\n").length}`,
        "Put a value with spaces in quotes.",
      );
    entries.push({ text, name, value: word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2") });
  }
  return entries;
}

/** Empty when there is no such file. */
export function readSecrets(path: string): Environment {
  return Object.fromEntries(readEntries(path).flatMap(({ name, value }) => (name ? [[name, value]] : [])));
}

/** What is in the file stays, comments included, except for earlier values of the same names. */
export function saveSecrets(path: string, secrets: Environment): void {
  const kept = readEntries(path).filter(({ name = "" }) => !Object.hasOwn(secrets, name));
  const added = Object.entries(secrets).map(([name, value]) => `${name}='${value.replaceAll("'", `'"'"'`)}'\n`);
  replaceFile(path, (kept.map(({ text }) => text).join("") || HEADING) + added.join(""));
}
