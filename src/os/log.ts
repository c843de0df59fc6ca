import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import pino from "pino";
import { explain } from "../domain/errors.ts";
import type { Log, LogFields } from "../domain/log.ts";
import { unlessMissing } from "./files.ts";
import { withLock } from "./lock.ts";
import { inert } from "./text.ts";

const ROTATE_AT_BYTES = 5 * 1024 * 1024;
const OLD_FILES_KEPT = 3;

interface LogOptions {
  /** None in a dry run. */
  file?: string;
  redact: (text: string) => string;
  print: (level: "info" | "warn" | "error", line: string) => void;
}

function isFull(file: string): boolean {
  return (statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_AT_BYTES;
}

function rotate(file: string): void {
  // Another process may have rotated it while this one waited for the lock.
  if (!isFull(file)) return;
  for (let age = OLD_FILES_KEPT - 1; age > 0; age--) {
    unlessMissing(() => renameSync(`${file}.${age}`, `${file}.${age + 1}`));
  }
  renameSync(file, `${file}.1`);
}

/** Appends at once and by name, so a kill loses nothing and every process follows a rotation. */
function appender(file: string, onFailure: (error: unknown) => void): (line: string) => void {
  let rotating = false;
  return (line) => {
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      appendFileSync(file, line, { mode: 0o600 });
      if (rotating || !isFull(file)) return;
      rotating = true;
      withLock(`${file}.lock`, () => rotate(file))
        .finally(() => {
          rotating = false;
        })
        .catch(onFailure);
    } catch (error) {
      onFailure(error);
    }
  };
}

function openFile(file: string, redact: (text: string) => string, print: LogOptions["print"]): pino.Logger {
  let warned = false;
  const append = appender(file, (error) => {
    if (!warned) print("warn", inert(`Cannot write the log: ${explain(error)}. Check logging.file in the config.`));
    warned = true;
  });
  // String by string, because masking the whole line could break its JSON.
  const mask = (_key: string, value: unknown): unknown => (typeof value === "string" ? redact(value) : value);
  return pino(
    {
      level: "debug",
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { error: pino.stdSerializers.err },
    },
    { write: (line) => append(`${JSON.stringify(JSON.parse(line), mask)}\n`) },
  );
}

export function openLog({ file, redact, print }: LogOptions): Log {
  const logger = file === undefined ? undefined : openFile(file, redact, print);
  const at =
    (level: keyof Log) =>
    (message: string, fields: LogFields = {}): void => {
      logger?.[level](fields, message);
      // Inert first: dropping an escape sequence can join the halves of a secret.
      if (level !== "debug") print(level, redact(inert(message)));
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
