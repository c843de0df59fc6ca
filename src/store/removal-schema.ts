import * as z from "zod";

export const removalSchema = z.object({
  saved: z.array(z.object({ what: z.string(), ref: z.string(), restore: z.string() })),
  keptFiles: z.array(z.string()),
  notKept: z.string().optional(),
  leftBecause: z
    .string()
    .optional()
    .transform((value) => value),
});
