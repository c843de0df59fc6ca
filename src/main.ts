import { CommanderError } from "commander";
import type { Screens } from "./app/watch/display.ts";
import { CrewError, explain } from "./domain/errors.ts";
import { inert } from "./os/text.ts";
import { buildProgram } from "./ui/cli/program.ts";

const EXIT_FAILED = 1;
const EXIT_BAD_INPUT = 2;

const SCREENS: Screens = {
  terminalView: async (quit) => new (await import("./ui/tui/live.ts")).TerminalView(quit),
  board: async (crew, port) => (await import("./ui/web/single.ts")).startOrFindBoard(crew, port),
};

function report(error: unknown): number {
  // Commander has already printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  const expected = error instanceof CrewError || !(error instanceof Error) || "syscall" in error;
  process.stderr.write(`crew: ${inert(expected ? explain(error) : (error.stack ?? error.message))}\n`);
  return error instanceof CrewError && error.kind === "input" ? EXIT_BAD_INPUT : EXIT_FAILED;
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", ({ code }: NodeJS.ErrnoException) => {
  // A service's output goes to a file, and a watch waits for a full disk to have room again.
  if (code === "ENOSPC" || code === "EDQUOT") process.exitCode = EXIT_FAILED;
  else process.exit(code === "EPIPE" ? 0 : EXIT_FAILED);
});
process.stderr.on("error", () => {});

async function main(): Promise<void> {
  // How a service gets its secrets. Shells in the terminals that it opens must not inherit the variable.
  const { GROUNDCREW_ENV_FILE: secretsFile } = process.env;
  if (secretsFile) {
    delete process.env.GROUNDCREW_ENV_FILE;
    Object.assign(process.env, (await import("./app/service/secrets-file.ts")).readSecrets(secretsFile));
  }
  await (await buildProgram(SCREENS, process.argv[2])).parseAsync();
}

main().catch((error: unknown) => {
  process.exitCode = report(error);
});
