import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../os/text.ts";
import { log } from "./log.ts";

/** Gives the file's present content for the price of a stat. Undefined while it is missing or unreadable. */
export function followFile<T>(path: string, parse: (text: string) => T): () => T | undefined {
  let version: string | undefined;
  let value: T | undefined;
  return () => {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      const present = stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      if (present === version) return value;
      version = present;
      value = stats && parse(decodeText(readFileSync(path)));
    } catch (error) {
      log(`ERROR ${path}: ${(error as Error).message}`);
      value = undefined;
    }
    return value;
  };
}
