import type * as z from "zod";

/** `path` is the config's own field for a file on this machine. */
export function sshOptions<Path extends z.ZodType<string>>(path: Path): { sshConfigFile: z.ZodOptional<Path> } {
  return { sshConfigFile: path.optional().describe("As `ssh -F`.") };
}
