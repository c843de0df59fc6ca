import type { RunnerProvider } from "../../../domain/runner.ts";

export const ssh = {
  options: (path) => ({
    /** As `ssh -F`. */
    sshConfigFile: path.optional(),
  }),
  open: async (config, local) => (await import("./runner.ts")).sshRunner(config, local),
} satisfies RunnerProvider;
