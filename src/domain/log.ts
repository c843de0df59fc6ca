export type LogFields = Record<string, unknown>;

/** `debug` goes to the log file alone; the rest also reach the terminal. */
export interface Log {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
}
