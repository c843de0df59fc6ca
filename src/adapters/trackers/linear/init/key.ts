import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Dialogue } from "../../../../domain/dialogue.ts";
import { badInput, CrewError } from "../../../../domain/errors.ts";
import type { Step } from "../../../../domain/tracker-kind.ts";
import { readIfPresent, replaceFile } from "../../../../os/files.ts";
import { configDir, expandHome } from "../../../../os/paths.ts";
import { backUp, confirmReplacing, withTilde } from "../../../../os/setup-files.ts";
import { readViewer } from "../account.ts";
import { LinearClient } from "../client.ts";
import { KEY_VARIABLE } from "../options.ts";

export type KeyFlags = { keyFile?: string; keyStdin?: boolean; storeKey?: boolean; force?: boolean };

interface Login {
  account: LinearClient;
  /** For `linear.apiKeyFile`. */
  keyFile?: string;
  /** Set when the key has yet to be written to `keyFile`. */
  keyToStore?: string;
}

const WHERE_TO_GET_ONE = "in Linear, under Settings > Security & access";
const KEY_FLAGS = `--key-file <path>, --key-stdin or the variable ${KEY_VARIABLE}`;

function isRefusal(error: unknown): error is CrewError {
  return error instanceof CrewError && error.kind === "input";
}

/** Finds a key that Linear accepts. It is never a flag's value, which would show in the shell's history and in `ps`. */
export async function logIn(dialogue: Dialogue, options: KeyFlags, apiUrl: string): Promise<Login> {
  const ownFile = join(configDir(), "linear-key");
  const inVariable = process.env[KEY_VARIABLE]?.trim();

  async function open({ key, file }: { key?: string; file?: string }): Promise<LinearClient> {
    const account = new LinearClient({ apiUrl, apiKeyFile: file }, { ...process.env, [KEY_VARIABLE]: key });
    const { name, workspace } = await readViewer(account);
    dialogue.tell({ event: "found", message: `Linear: ${name} in ${workspace}`, name, workspace });
    if (inVariable && inVariable !== account.key.value) {
      dialogue.tell({
        event: "warning",
        message: `${KEY_VARIABLE} holds another key, and wins over this one until you unset it.`,
      });
    }
    return account;
  }

  async function withNewKey(key: string): Promise<Login> {
    const account = await open({ key }).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      throw badInput("Linear does not accept that key", `Create one ${WHERE_TO_GET_ONE}.`);
    });
    return { account, keyFile: ownFile, keyToStore: account.key.value };
  }

  if (options.keyFile !== undefined) {
    const file = resolve(expandHome(options.keyFile));
    // Its value is not repeated, in case it is the key itself.
    if (!existsSync(file)) throw badInput("--key-file names no file", "Give the path of a file that holds the key.");
    return { account: await open({ file }), keyFile: file };
  }
  if (options.keyStdin) return withNewKey(await text(process.stdin));
  if (inVariable) {
    const account = await open({ key: inVariable });
    const message = `Keep the key from ${KEY_VARIABLE} in a private file too, for services and other shells?`;
    const store =
      options.storeKey ??
      (dialogue.attended && (await dialogue.confirm({ message, flag: "--store-key", proposal: true })));
    return store ? { account, keyFile: ownFile, keyToStore: inVariable } : { account };
  }

  const question = { message: `Paste a Linear API key (create one ${WHERE_TO_GET_ONE})`, flag: KEY_FLAGS };
  for (let stored = existsSync(ownFile); ; stored = false) {
    try {
      return stored
        ? { account: await open({ file: ownFile }), keyFile: ownFile }
        : await withNewKey(await dialogue.secret(question));
    } catch (error) {
      if (!dialogue.attended || !isRefusal(error)) throw error;
      dialogue.tell({ event: "warning", message: `${error.message}.` });
    }
  }
}

export async function keySteps(
  dialogue: Dialogue,
  { force }: KeyFlags,
  { keyFile, keyToStore }: Login,
): Promise<Step[]> {
  if (keyFile === undefined || keyToStore === undefined) return [];
  const differs = existsSync(keyFile) && readIfPresent(keyFile)?.trim() !== keyToStore;
  if (differs) await confirmReplacing(dialogue, force, keyFile);
  const apply = (): void => replaceFile(keyFile, `${keyToStore}\n`, { durable: true });
  return [
    ...(differs ? [backUp(keyFile)] : []),
    { action: `store the key in ${withTilde(keyFile)}, which only you can read`, apply },
  ];
}
