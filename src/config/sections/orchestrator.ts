import * as z from "zod";
import { duration, section } from "../fields.ts";

const LAST_PORT = 65_535;

export const orchestratorSection = section({
  maximumInProgress: z.int().min(1).default(4),
  countOthers: z.boolean().default(true),
  pollIntervalMilliseconds: duration(1).default(120_000),
  pullRequestPollSeconds: duration(1000).default(30),
  sessionLimitPercentage: z.number().positive().max(100).default(85),
  retries: z.int().min(0).default(2),
  retryDelaySeconds: z.number().min(0).default(30),
  stallMinutes: duration(60_000).default(15),
  installTimeoutMinutes: duration(60_000).default(20),
  budget: section({ minutes: z.number().positive().optional(), tokens: z.int().min(1).optional() }).prefault({}),
  minimumFreeMemoryMegabytes: z.number().min(0).default(512),
  minimumFreeDiskMegabytes: z.number().min(0).default(1024),
  ports: section({ first: z.int().min(1024).default(21_000), perRun: z.int().min(1).default(10) }).prefault({}),
}).refine(({ ports, maximumInProgress }) => ports.first + ports.perRun * maximumInProgress - 1 <= LAST_PORT, {
  path: ["ports"],
  error: `leaves too few ports up to ${LAST_PORT} for maximumInProgress runs`,
});
