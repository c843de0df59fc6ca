import * as z from "zod";
import { FINDING_SEVERITIES } from "../domain/round.ts";

const MAX_FINDINGS = 200;
const MAX_CANDIDATES = 200;

const words = (longest: number): z.ZodType<string> =>
  z
    .string()
    .trim()
    .transform((text) => text.slice(0, longest));
const orAbsent = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);

const finding = z.object({
  severity: z.string().toLowerCase().pipe(z.enum(FINDING_SEVERITIES)),
  file: orAbsent(words(500)),
  line: orAbsent(z.coerce.number().int().nonnegative()),
  message: words(4000),
});

export const verdictAnswer = z.object({
  summary: words(4000).default(""),
  findings: z.array(finding).max(MAX_FINDINGS),
});
export const leadAnswer = z.union([
  z.object({ question: words(4000).refine(Boolean) }),
  z.object({ criteria: z.array(words(2000)).max(100) }),
]);
export const designerAnswer = z.object({ spec: words(50_000) });

/** The JSON object that ends the text, fenced or not. An earlier one may be quoted from the change, so it never counts. */
function closingObject(text: string): unknown {
  const end = text.lastIndexOf("}") + 1;
  // An answer that was cut short.
  if (text.includes("{", end)) return undefined;
  const starts = [...text.slice(0, end).matchAll(/\{\s*"/g)].map(({ index }) => index).reverse();
  for (const start of starts.slice(0, MAX_FINDINGS + MAX_CANDIDATES)) {
    try {
      return JSON.parse(text.slice(start, end));
    } catch {
      // That brace opens an object inside the answer; the answer's own comes earlier.
    }
  }
  return undefined;
}

export function parseAnswer<T>(text: string, schema: z.ZodType<T>): { answer: T } | { failure: string } {
  const object = closingObject(text);
  if (object === undefined) return { failure: "its answer did not end with a JSON object" };
  const result = schema.safeParse(object);
  if (result.success) return { answer: result.data };
  return { failure: `its answer has a missing or bad ${result.error.issues[0]?.path.join(".") || "form"}` };
}
