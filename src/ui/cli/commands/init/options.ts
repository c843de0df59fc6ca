/** The flags of `crew init`: every answer can be given as one. */
export interface InitOptions {
  tracker?: "linear" | "markdown";
  keyFile?: string;
  keyStdin?: boolean;
  storeKey?: boolean;
  apiUrl?: string;
  project?: string;
  todo?: string;
  inProgress?: string;
  inReview?: string;
  done?: string;
  labels?: boolean;
  tickets?: string;
  projectDir?: string;
  repo?: string[];
  clone?: string[];
  agent?: string;
  reviewer?: string;
  force?: boolean;
  yes?: boolean;
  json?: boolean;
  dryRun?: boolean;
}
