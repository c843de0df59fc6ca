import { checkoutOf, type Run } from "../domain/run.ts";
import { fenced } from "./fence.ts";

/** Asks the agent to fill in the repository's template for pull requests, if it has one. */
export function templateSections(run: Run): string[] {
  const template = checkoutOf(run).base?.settings.template;
  if (template === undefined) return [];
  const { path, text } = template;
  const where = path.endsWith("/") ? `the one in ${path} that fits best` : `the one at ${path}`;
  return [
    "# The pull request's description",
    `Pull requests here follow a template: ${where}. When the work is done, fill it in, in your last message and not in a file. Keep its headings, replace its hints with the facts, and tick only what is true. Put it between a line \`<pull-request>\` and a line \`</pull-request>\`, keep it under 7,000 characters, and follow it with one sentence that sums the change up.`,
    ...(text === undefined ? [] : [fenced(text, text.length)]),
  ];
}
