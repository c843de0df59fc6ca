import { section } from "../../../domain/config/fields.ts";
import type { TrackerKind } from "../../../domain/tracker-kind.ts";

export const markdown: TrackerKind<{ directory: string }, "tickets", { directory: string }> = {
  kind: "markdown",
  title: "Markdown",
  key: "tickets",
  mainOption: "directory",
  options: (path) => section({ directory: path }),
  secrets: [],
  init: {
    label: "Markdown files",
    hint: "needs no account",
    flags: [{ flags: "--tickets <path>", help: "the folder of Markdown tickets" }],
  },
  describe: ({ directory }) => ({ identity: `markdown:${directory}`, folders: [directory] }),
  open: async ({ directory }) => (await import("./tracker.ts")).markdownTracker(directory),
  setup: async () => (await import("./setup.ts")).markdownSetup,
};
