// The build ships this file as the package's types, so it holds types alone and imports nothing.

/** What a user writes in `config.ts`. In paths, `~` is the home folder, and relative ones start at the config's folder. */
export interface Config {
  /** Take tickets from a Linear project. Set this or `tickets`. */
  linear?: {
    /** The project's URL, or its end, such as `shop-5152195762f3`. */
    projectSlug: string;
    /** Status names, looked up per team. */
    statuses?: {
      /** Where tickets are picked up. Default `Todo`. */
      todo?: string;
      /** Default `In Progress`. */
      inProgress?: string;
      /** Default `In Review`. */
      inReview?: string;
      /** Default `Done`. */
      done?: string;
      /** These end a run and free the tickets it blocks; `done` always does. Default: completed, canceled, duplicate. */
      terminal?: string[];
    };
    /** With `me`, only tickets assigned to the key's owner start. Default `anyone`. */
    assignee?: "anyone" | "me";
    /** Default: Linear's. Must be https, unless it is on loopback. */
    apiUrl?: string;
    /** A file that holds the API key, in place of `LINEAR_API_KEY`. */
    apiKeyFile?: string;
    /** A loopback port on which `--watch` takes Linear's webhook, signed with `LINEAR_WEBHOOK_SECRET`. */
    webhookPort?: number;
  };
  /** Take tickets from a folder of Markdown files. Set this or `linear`. */
  tickets?: { directory: string };
  git?: {
    /** Default `origin`. */
    remote?: string;
    /** The base of each worktree. Default: the remote's own default branch. */
    defaultBranch?: string;
    /** Default 60. */
    fetchTimeoutSeconds?: number;
    /** A larger file goes back to the agent in place of being pushed, unless it is in LFS. Default 50. */
    maximumFileMegabytes?: number;
  };
  workspace: {
    /** The folder that holds your clones. */
    projectDir: string;
    /** Each is `owner/repo` or `repo`, cloned at `<projectDir>/<entry>`. */
    knownRepositories: string[];
  };
  orchestrator?: {
    /** Most tickets in progress at once. Default 4. */
    maximumInProgress?: number;
    /** Whether agent-labelled tickets that are in progress with no run here count against that. Default true. */
    countOthers?: boolean;
    /** Time between full polls under `--watch`. Default 120000. */
    pollIntervalMilliseconds?: number;
    /** Time between looks at the open pull requests under `--watch`. Default 30. */
    pullRequestPollSeconds?: number;
    /** A model whose session use is over this is skipped. Default 85. */
    sessionLimitPercentage?: number;
    /** Relaunches of an agent that fails. Default 2. */
    retries?: number;
    /** Before the first retry; each later one waits twice as long. Default 30. */
    retryDelaySeconds?: number;
    /** An agent that is silent for this long has stalled. Default 15. */
    stallMinutes?: number;
    /** Default 20. */
    installTimeoutMinutes?: number;
    /** A run that spends more is paused. Default: no limit. */
    budget?: { minutes?: number; tokens?: number };
    /** Nothing launches with less. Default 512. */
    minimumFreeMemoryMegabytes?: number;
    /** Nothing launches with less. Default 1024. */
    minimumFreeDiskMegabytes?: number;
    /** Each run gets a block of ports, starting at `CREW_PORT`. Default: 10 each, from 21000. */
    ports?: { first?: number; perRun?: number };
  };
  models?: {
    /** Default `claude`. */
    default?: string;
    /** Merged field by field over `claude` and `codex`. The label `agent-<name>` picks one. */
    definitions?: Record<
      string,
      {
        /** Shell text, run in the worktree with the prompt as its last argument. A new model needs it. */
        cmd?: string;
        /** `#rrggbb`. */
        color?: string;
        /** Where codexbar finds the model's session use. `false` turns that off. */
        usage?: false | { codexbar: { provider?: string; source?: string } };
      }
    >;
  };
  prompts?: {
    /** An agent's first prompt. May use `{{ticket}}`, `{{worktree}}`, `{{title}}` and `{{description}}`. */
    initial?: string;
  };
  /** Who works on a ticket besides the developer agent. Each role is off until it is written, even as `{}`. */
  team?: {
    /** Turns the ticket into acceptance criteria first, and asks on the ticket when it must. */
    lead?: TeamMember;
    /** Writes a UI spec first. */
    designer?: TeamMember;
    /** Checks the acceptance criteria. */
    tester?: TeamMember;
    /** Reads the change, in a read-only worktree. */
    reviewer?: TeamMember;
    /** Findings this serious, or more, go back to the developer agent. Default `major`. */
    fixThreshold?: "nit" | "minor" | "major" | "critical";
    /** Rounds of checks, the first included, before a person is asked. Default 3. */
    maxRounds?: number;
    /** Times that a pull request's feedback goes to the agent before a person is asked. Default 5. */
    maxFeedbackTries?: number;
    /** For one role's turn. Default 30. */
    timeoutMinutes?: number;
  };
  gates?: {
    /** For each gate. Default 20. */
    timeoutMinutes?: number;
    /** When a gate fails on the base too: `deliver` the work as unverified (the default), or `hold` it for a person. */
    whenBaseFails?: "deliver" | "hold";
    /** By repository, then gate name: a command that replaces or adds to the repository's own, or `false` for none. */
    repositories?: Record<string, Record<string, string | false>>;
  };
  /** What becomes of work that passes: a draft pull request (the default), one after `crew approve`, or a local branch. */
  delivery?: "pull-request" | "approve" | "branch";
  /** The terminal. Default `auto`: cmux when it is usable, else tmux. */
  workspaceKind?: "auto" | "tmux" | "cmux";
  sandbox?: {
    /** Default `auto`: bubblewrap on Linux, Safehouse on macOS. */
    kind?: "auto" | "bubblewrap" | "safehouse" | "none";
    /** More paths that agents may read. */
    readable?: string[];
    /** More paths that agents may write. */
    writable?: string[];
    /** Names of more variables that agents may see. */
    env?: string[];
    /** More hosts that agents may reach. */
    allowHosts?: string[];
  };
  /** Worktrees that `--watch` keeps checked out and installed for recently used repositories, so that launches are quick. */
  spares?: {
    /** Default 2. 0 turns them off. */
    perRepository?: number;
    /** For all of them together. Default 5000. */
    maximumMegabytes?: number;
  };
  rescue?: {
    /** For how long bulky files that a cleanup moved aside are kept. Small ones stay. Default 30. */
    keepBulkyDays?: number;
  };
  /** Where tickets labelled `agent-remote` are worked. */
  remote?: {
    /** Default `sprite`. */
    provider?: "sprite" | "ssh";
    /** A Sprite's name, or an SSH host or alias. Default: the first of `runners`, else `crew-claude-1`. */
    runnerName?: string;
    /** Several runners, in place of the one. A ticket goes to the least loaded that answers, and stays there. */
    runners?: RunnerEntry[];
    /** The GitHub owner of repositories that are named without one. Default: clone from the local clone's URL. */
    owner?: string;
    /** Where the runner keeps its clones. Default `dev`, in its home. */
    repoRoot?: string;
    /** Default `groundcrew/worktrees`, in the runner's home. */
    worktreeRoot?: string;
    /** As `ssh -F`. */
    sshConfigFile?: string;
    /** Variables that only the install step sees. Default `NPM_TOKEN` and `BUF_TOKEN`. */
    secretNames?: string[];
  };
  /** How crew says that a person is needed. */
  notifications?: {
    /** Default true. */
    desktop?: boolean;
    /** Shell text, given `CREW_TICKET`, `CREW_STATE` and `CREW_MESSAGE`. */
    command?: string;
  };
  logging?: {
    /** Default `groundcrew.log` in crew's state folder. */
    file?: string;
  };
}

/** What is left out comes from `remote`. */
export interface RunnerEntry {
  /** A Sprite's name, or an SSH host or alias. */
  name: string;
  /** Most tickets in progress there. Default: only `orchestrator.maximumInProgress` limits them. */
  capacity?: number;
  /** The SSH machine is itself the sandbox, so agents run with no bubblewrap and no allow-list. Default false. */
  isSandbox?: boolean;
  provider?: "sprite" | "ssh";
  sshConfigFile?: string;
  repoRoot?: string;
  worktreeRoot?: string;
}

export interface TeamMember {
  /** A name in `models.definitions`. Default: `models.default`. */
  agent?: string;
  /** The agent's own name for a model, such as `opus`. */
  model?: string;
  /** Such as `high`, for an agent that has the setting. */
  effort?: string;
  /** Added to the role's prompt. */
  instructions?: string;
}
