import * as z from "zod";
import { duration, section } from "./fields.ts";

const LAST_PORT = 65_535;

export const orchestrator = section({
  /** Most tickets in progress at once. */
  maximumInProgress: z.int().min(1).default(4),
  /** Whether agent-labelled tickets that are in progress with no run here count against that. */
  countOthers: z.boolean().default(true),
  /** Time between full polls under `--watch`. */
  pollIntervalMilliseconds: duration(1).default(120_000),
  /** Time between looks at the open pull requests under `--watch`. */
  pullRequestPollSeconds: duration(1000).default(30),
  /** A model whose session use is over this is skipped. */
  sessionLimitPercentage: z.number().positive().max(100).default(85),
  /** Relaunches of an agent that fails. */
  retries: z.int().min(0).default(2),
  /** Before the first retry; each later one waits twice as long. */
  retryDelaySeconds: z.number().min(0).default(30),
  /** An agent that is silent for this long has stalled. */
  stallMinutes: duration(60_000).default(15),
  /** An agent that has finished is closed once nobody has used it for this long. A message or attaching resumes it. */
  idleMinutes: duration(60_000).default(30),
  installTimeoutMinutes: duration(60_000).default(20),
  /** A run that spends more is paused. Default: no limit. */
  budget: section({ minutes: z.number().positive().optional(), tokens: z.int().min(1).optional() }).prefault({}),
  /** Nothing launches with less. */
  minimumFreeMemoryMegabytes: z.number().min(0).default(512),
  /** Nothing launches with less. */
  minimumFreeDiskMegabytes: z.number().min(0).default(1024),
  /** Each run gets a block of ports, starting at `CREW_PORT`. */
  ports: section({ first: z.int().min(1024).default(21_000), perRun: z.int().min(1).default(10) }).prefault({}),
}).refine(({ ports, maximumInProgress }) => ports.first + ports.perRun * maximumInProgress - 1 <= LAST_PORT, {
  path: ["ports"],
  error: `leaves too few ports up to ${LAST_PORT} for maximumInProgress runs`,
});
