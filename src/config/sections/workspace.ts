import * as z from "zod";
import { isRepository } from "../../domain/config/core.ts";
import type { Places } from "../fields.ts";

export function workspaceSection(_: Places): z.ZodType<{ knownRepositories: string[] }> {
  return z.object({ knownRepositories: z.array(z.string().refine(isRepository)) });
}
