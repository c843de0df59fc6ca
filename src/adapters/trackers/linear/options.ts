import * as z from "zod";
import { type PathField, section, text } from "../../../domain/config/fields.ts";

export const KEY_VARIABLE = "LINEAR_API_KEY";
export const WEBHOOK_VARIABLE = "LINEAR_WEBHOOK_SECRET";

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
  /** Where tickets are picked up. */
  todo: text.default("Todo"),
  inProgress: text.default("In Progress"),
  inReview: text.default("In Review"),
  done: text.default("Done"),
  /** These end a run and free the tickets it blocks; `done` always does. Default: completed, canceled, duplicate. */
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

export const apiUrl = text
  .refine(keepsKeyPrivate, "must be an https URL (or http on loopback), because the key is sent there")
  .default("https://api.linear.app/graphql");

// biome-ignore lint/nursery/useExplicitReturnType: the config's types are inferred from it
export function linearOptions(path: PathField) {
  return section({
    /** The project's URL, or its end, such as `shop-5152195762f3`. */
    projectSlug: text.refine(slugIdOf, "must be the project's URL or its end, such as shop-5152195762f3"),
    /** Status names, looked up per team. */
    statuses: statuses.prefault({}),
    /** With `me`, only tickets assigned to the key's owner start. */
    assignee: z.enum(["anyone", "me"]).default("anyone"),
    /** Must be https, unless it is on loopback. */
    apiUrl: apiUrl,
    /** A file that holds the API key, in place of `LINEAR_API_KEY`. */
    apiKeyFile: path.optional(),
    /** A loopback port on which `--watch` takes Linear's webhook, signed with `LINEAR_WEBHOOK_SECRET`. */
    webhookPort: z.int().min(1).max(65_535).optional(),
  }).transform((linear) => ({ ...linear, slugId: slugIdOf(linear.projectSlug) ?? "" }));
}

export type LinearConfig = z.output<ReturnType<typeof linearOptions>>;
export type WrittenOptions = z.input<ReturnType<typeof linearOptions>>;
