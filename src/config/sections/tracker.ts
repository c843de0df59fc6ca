import * as z from "zod";
import type { LinearConfig } from "../../domain/config.ts";
import { type Places, path, peek, section, text } from "../fields.ts";
import type { Config } from "../input.ts";
import type { Mistake } from "../mistakes.ts";

function slugIdOf(slugOrUrl: string): string | undefined {
  const address = slugOrUrl.replace(/[?#].*/s, "");
  const slug = /.*\/project\/([^/]+-[^/]+|[0-9a-f]{12})/i.exec(address)?.[1] ?? address.split("/")[0];
  return /(?:^|-)([0-9a-f]{12})$/i.exec(slug ?? "")?.[1]?.toLowerCase();
}

function keepsKeyPrivate(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname } = new URL(address);
  return protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));
}

const statuses = section({
  todo: text.default("Todo"),
  inProgress: text.default("In Progress"),
  inReview: text.default("In Review"),
  done: text.default("Done"),
  terminal: z.array(text).optional(),
})
  .superRefine(({ todo, inProgress, done, terminal = [] }, context) => {
    const clash = (key: string, name: string, others: string[], message: string): void => {
      if (others.some((other) => other.toLowerCase() === name.toLowerCase()))
        context.addIssue({ code: "custom", path: [key], message });
    };
    clash("todo", todo, [inProgress, done, ...terminal], "must differ from inProgress, done and terminal");
    clash("inProgress", inProgress, [done, ...terminal], "must differ from done and terminal");
  })
  .transform((names) =>
    names.terminal ? { ...names, terminal: [...new Set([...names.terminal, names.done])] } : names,
  );

export function linearSection(places: Places): z.ZodType<LinearConfig, NonNullable<Config["linear"]>> {
  return section({
    projectSlug: text.refine(slugIdOf, "must be the project's URL or its end, such as shop-5152195762f3"),
    statuses: statuses.prefault({}),
    assignee: z.enum(["anyone", "me"]).default("anyone"),
    apiUrl: text
      .refine(keepsKeyPrivate, "must be an https URL (or http on loopback), because the key is sent there")
      .default("https://api.linear.app/graphql"),
    apiKeyFile: path(places).optional(),
    webhookPort: z.int().min(1).max(65_535).optional(),
  }).transform((linear) => ({ ...linear, slugId: slugIdOf(linear.projectSlug) ?? "" }));
}

export function trackerMistakes(raw: unknown): Mistake[] {
  const chosen = ["linear", "tickets"].filter((key) => peek(raw, key) !== undefined);
  if (chosen.length === 0) {
    return [{ key: "linear.projectSlug", problem: "is required, unless tickets.directory names Markdown tickets" }];
  }
  return chosen.length > 1 ? [{ key: "tickets", problem: "cannot be set together with linear; keep one" }] : [];
}
