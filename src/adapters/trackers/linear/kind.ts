import type { InitFlag, TrackerKind } from "../../../domain/tracker-kind.ts";
import { KEY_VARIABLE, type LinearConfig, linearOptions, WEBHOOK_VARIABLE, type WrittenOptions } from "./options.ts";

const FLAGS: InitFlag[] = [
  { flags: "--key-stdin", help: "read the Linear key from stdin, and store it", conflicts: ["keyFile"] },
  { flags: "--key-file <path>", help: "use the Linear key in this file" },
  { flags: "--store-key", help: "store the key from LINEAR_API_KEY in a private file" },
  { flags: "--no-store-key", help: "leave the key in LINEAR_API_KEY alone" },
  { flags: "--api-url <url>", help: "Linear's API, if it is behind a gateway" },
  { flags: "--project <project>", help: "the Linear project's name, slug or URL" },
  { flags: "--todo <status>", help: "where tickets are picked up" },
  { flags: "--in-progress <status>", help: "where they go while an agent works" },
  { flags: "--in-review <status>", help: "where they go once delivered" },
  { flags: "--done <status>", help: "where they go once merged" },
  { flags: "--labels", help: "create the missing agent-* labels in Linear", neutral: true },
  { flags: "--no-labels", help: "create no labels", neutral: true },
];

export const linear: TrackerKind<LinearConfig, "linear", WrittenOptions> = {
  kind: "linear",
  title: "Linear",
  key: "linear",
  mainOption: "projectSlug",
  options: linearOptions,
  secrets: [KEY_VARIABLE, WEBHOOK_VARIABLE],
  init: { label: "Linear", flags: FLAGS },
  // Its identity is its kind alone: a run's ticket is read by id, whichever project is configured.
  describe: ({ apiKeyFile }) =>
    apiKeyFile === undefined
      ? { variables: [KEY_VARIABLE, WEBHOOK_VARIABLE] }
      : { variables: [WEBHOOK_VARIABLE], secretFiles: [apiKeyFile] },
  open: async (options, context) => (await import("./tracker.ts")).linearTracker(options, context),
  setup: async () => (await import("./setup.ts")).linearSetup,
};
