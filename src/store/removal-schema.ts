import * as z from "zod";

const totals = { fileCount: z.number(), bytes: z.number() };

const keptDirectory = z.object({
  directory: z.string(),
  list: z.string(),
  ...totals,
  bulky: z.object({ ...totals, expiresAt: z.number().optional() }).optional(),
});

export const removalSchema = z.object({
  saved: z.array(z.object({ what: z.string(), ref: z.string(), restore: z.string() })),
  keptFiles: z.array(z.string()),
  kept: z.array(keptDirectory).optional(),
  notKept: z.string().optional(),
  leftBecause: z
    .string()
    .optional()
    .transform((value) => value),
});
