// `crew init` writes a config for you. To do it by hand, copy this file to
// ~/.config/groundcrew/config.ts, edit it, then run `crew doctor`.
// What is commented out shows the default. docs/configuration.md lists every key.
import type { Config } from "groundcrew";

export default {
  linear: {
    // Paste your project's URL. The key comes from LINEAR_API_KEY.
    projectSlug: "your-project-0123456789ab",
    // statuses: { todo: "Todo", inProgress: "In Progress", inReview: "In Review", done: "Done" },
    // assignee: "anyone",
  },
  // For Markdown tickets, replace `linear` with: tickets: { directory: "~/tickets" },

  workspace: {
    // Each repository is cloned at <projectDir>/<entry>.
    projectDir: "~/dev",
    knownRepositories: ["your-org/your-repo"],
  },

  // git: { remote: "origin" },
  // orchestrator: { maximumInProgress: 4, sessionLimitPercentage: 85 },
  // models: { default: "claude", definitions: { claude: { cmd: "claude" }, codex: { cmd: "codex" } } },
  // delivery: "pull-request",
  // Off unless written: team: { reviewer: { agent: "codex" } },
  // sandbox: { kind: "auto", readable: [], writable: [], env: [], allowHosts: [] },
  // For tickets labelled agent-remote; see docs/remote-runners.md.
  // remote: { provider: "sprite", runnerName: "crew-claude-1" },
  // notifications: { desktop: true, webhook: "https://ntfy.sh/<a topic that nobody can guess>" },
} satisfies Config;
