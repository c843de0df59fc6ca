import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { pullRequestShape } from "../../domain/config/pull-request.ts";
import type { CrewError } from "../../domain/errors.ts";
import { badInput } from "../../domain/errors.ts";
import { portVariable } from "../../domain/service-ports.ts";
import { decodeText, oneLine } from "../../os/text.ts";

const MAX_BYTES = 64 * 1024;
const MAX_ALIASES = 100;
const NO_INSTALL = /^(none|false|no|off)?$/i;

const install = z
  .union([z.string(), z.literal(false), z.null()], "must be a command, or false for none")
  .transform((value) => (typeof value === "string" && !NO_INSTALL.test(value.trim()) ? value.trim() : false));

const copyPattern = z
  .string("must be a path or a glob")
  .trim()
  .min(1, "must not be empty")
  .refine((path) => !/^(\/|~\/)|(^|\/)(\.\.|\.git)(\/|$)|\p{Cc}/iu.test(path), {
    error: "must be a relative path inside the clone, without .. or .git",
  });

const gateName = z.string().regex(/^\p{L}[\p{L}\p{N} _:.-]{0,63}$/u);
const gateCommand = z
  .string("must be a command (put quotes around one that YAML reads as something else)")
  .trim()
  .min(1, "must be a command");

const asList = (value: unknown): unknown => (typeof value === "string" ? [value] : (value ?? []));

/** YAML reads a value that starts with `{{` as a mapping. */
const inQuotes = (template: z.ZodOptional<z.ZodString>): z.ZodOptional<z.ZodType<string>> =>
  z.string('must be text, in quotes if it starts with "{{"').pipe(template.unwrap()).optional();

const pullRequest = z.strictObject(
  {
    ...pullRequestShape,
    title: inQuotes(pullRequestShape.title),
    branch: inQuotes(pullRequestShape.branch),
    labels: z.preprocess(asList, pullRequestShape.labels.unwrap()).optional(),
    reviewers: z.preprocess(asList, pullRequestShape.reviewers.unwrap()).optional(),
  },
  "must be a mapping with the keys title, branch, labels, reviewers and ready",
);

const MAX_SERVICES = 8;
const PORT = "must be a number from 1024 to 65535";
const SECONDS = "must be a number of seconds from 1 to 3600";
const service = z.strictObject(
  {
    command: gateCommand,
    port: z.int(PORT).min(1024, PORT).max(65_535, PORT).optional(),
    ready: gateCommand.optional(),
    timeoutSeconds: z.int(SECONDS).min(1, SECONDS).max(3600, SECONDS).default(60),
  },
  "must be a command, or a mapping with command and port",
);
const isDistinct = (values: unknown[]): boolean => new Set(values).size === values.length;
const services = z
  .record(
    gateName,
    z.preprocess((value) => (typeof value === "string" ? { command: value } : value), service),
    "must map names to services, as in cache: redis-server --port $PORT",
  )
  .refine((all) => Object.keys(all).length <= MAX_SERVICES, `must be at most ${MAX_SERVICES}`)
  .refine((all) => isDistinct(Object.values(all).flatMap(({ port }) => port ?? [])), "two have the same port")
  .refine((all) => isDistinct(Object.keys(all).map(portVariable)), "two names differ only in case or punctuation");

/** A key that is left out is detected; one that is written empty means none. */
export const repositoryFileSchema = z.strictObject(
  {
    install: install.optional(),
    copy: z.preprocess(asList, z.array(copyPattern, "must be a list of paths")).optional(),
    gates: z
      .preprocess(
        (value) => value || {},
        z.record(gateName, gateCommand, "must map names to commands, as in test: npm test"),
      )
      .optional(),
    services: z.preprocess((value) => value || {}, services).optional(),
    pullRequest: z.preprocess((value) => value ?? {}, pullRequest).optional(),
  },
  "must be a mapping with the keys install, copy, gates, services and pullRequest",
);

export type RepositoryFile = z.output<typeof repositoryFileSchema>;

function describeIssue(issue: z.core.$ZodIssue): string[] {
  if (issue.code === "unrecognized_keys") {
    const inner = issue.path[0] === "services" ? service.shape : pullRequestShape;
    const known = Object.keys(issue.path.length === 0 ? repositoryFileSchema.shape : inner);
    return issue.keys.map((key) => {
      const near = known.find((name) => distance(key.toLowerCase(), name.toLowerCase()) <= 2);
      return `${[...issue.path, key].join(".")}: unknown key; ${near ? `did you mean ${near}?` : `the keys are ${known.join(", ")}`}`;
    });
  }
  const message =
    issue.code === "invalid_key"
      ? "a name starts with a letter and has at most 64 letters, digits, spaces and _:.-"
      : issue.message;
  return [`${issue.path.join(".") || "the file"}: ${message}`];
}

/** Reports all mistakes together. `name` is what the error calls the file. */
export async function parseRepositoryFile(text: string, name = ".crew.yaml"): Promise<RepositoryFile> {
  const invalid = (problems: string[]): CrewError =>
    badInput(
      `${name} is not valid:\n${problems.map((problem) => `  ${oneLine(problem)}`).join("\n")}`,
      "Correct it and push it to the base branch.",
    );
  const bytes = Buffer.from(text);
  if (bytes.length > MAX_BYTES) throw invalid([`it is larger than ${MAX_BYTES / 1024} KiB`]);
  if (/[\0\ufffd]/.test(text)) throw invalid(["it is not saved as UTF-8"]);
  // Pasted from a web page, it looks like a space but joins a command's words into one.
  const pasted = text.split("\n").findIndex((line) => /^[^#]*\u00a0/.test(line));
  if (pasted >= 0) throw invalid([`line ${pasted + 1} has a no-break space; type a plain one`]);
  const { parse } = await import("yaml");
  let content: unknown;
  try {
    content = parse(decodeText(bytes).replace(/\r\n?/g, "\n"), { maxAliasCount: MAX_ALIASES, logLevel: "error" });
  } catch (error) {
    throw invalid([(error as Error).message.replace(/:?\n[\s\S]*/, "")]);
  }
  const result = repositoryFileSchema.safeParse(content ?? {});
  if (!result.success) throw invalid(result.error.issues.flatMap(describeIssue));
  return result.data;
}
