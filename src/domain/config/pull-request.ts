import * as z from "zod";
import { section, template, text } from "./fields.ts";

/** What git refuses in the name of a branch. */
const NOT_IN_A_BRANCH = /^[-/.]|[\s\p{Cc}~^:?*[\\{}]|\.\.|\/[/.]|\.lock(\/|$)|[/.]$/u;

const branch = template(["user", "ticket", "title"])
  .refine((value) => value.includes("{{ticket}}"), "must hold {{ticket}}, so that each ticket has its own branch")
  .refine((value) => !NOT_IN_A_BRANCH.test(value.replace(/\{\{ *\w+ *\}\}/g, "x")), "must be a name that git accepts");

const reviewer = text.regex(/^@?[\w.-]+(\/[\w.-]+|\[bot\])?$/, "must be a login, or a team as in acme/web");

/** The same in the user's config and in a repository's `.crew.yaml`. A key that is left out has no default here. */
export const pullRequestShape = {
  /** May use `{{ticket}}`, `{{title}}` and `{{type}}`. Default: `{{ticket}}: {{title}}`, or a conventional commit's subject where the repository writes those. */
  title: template(["ticket", "title", "type"]).optional(),
  /** Must use `{{ticket}}`, and may use `{{user}}` and `{{title}}`. Default: `{{user}}-{{ticket}}`. */
  branch: branch.optional(),
  labels: z.array(text).max(100).optional(),
  /** Logins, or teams as `org/team`. */
  reviewers: z.array(reviewer).max(15).optional(),
  /** When it stops being a draft. Default: `never`. */
  ready: z.enum(["never", "when-green", "at-once"]).optional(),
};

export const pullRequest = section(pullRequestShape);
