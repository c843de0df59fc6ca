import type { Crew } from "../../app/crew.ts";
import { type CrewOptions, loadConfig, openCrew } from "../../app/open.ts";
import { printLogLine } from "../terminal/output.ts";

interface SessionOptions extends Pick<CrewOptions, "onlyLooks"> {
  /** For a command that only reads, or a dry run: nothing goes to the log file, and only problems to the terminal. */
  quiet?: boolean;
}

/** Opens the crew that the user's config describes, for the length of one command. */
export async function withCrew<T>(
  options: SessionOptions,
  work: (crew: Crew, configPath: string) => Promise<T>,
): Promise<T> {
  const { config, path } = await loadConfig();
  const crew = openCrew(config, {
    logToFile: !options.quiet,
    onlyLooks: options.onlyLooks,
    print: (level, line) => (options.quiet && level === "info" ? undefined : printLogLine(level, line)),
  });
  crew.log.debug("config loaded", { path });
  try {
    return await work(crew, path);
  } finally {
    await crew.journal.flush();
  }
}
