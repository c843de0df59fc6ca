import * as z from "zod";
import type { WorkspaceConfig } from "../../domain/config.ts";
import { type Places, path, section, text } from "../fields.ts";
import type { Config } from "../input.ts";

function isRepository(entry: string): boolean {
  const parts = entry.split("/");
  return parts.length <= 2 && parts.every((part) => /^(?!-|\.+$)[\p{L}\p{M}\p{N}_.+-]+$/u.test(part));
}

const repository = text
  .transform((entry) => entry.replace(/\/$/, ""))
  .refine(isRepository, "must be owner/repo or repo, a folder inside workspace.projectDir");

export function workspaceSection(places: Places): z.ZodType<WorkspaceConfig, Config["workspace"]> {
  return section({
    projectDir: path(places),
    knownRepositories: z
      .array(repository)
      .min(1, "must name at least one repository")
      .transform((entries) => [...new Set(entries)]),
  });
}
