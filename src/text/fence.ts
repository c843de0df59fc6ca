/** A fenced block of the text's tail, so that an agent's or a tool's words can neither mention people nor load images. */
export function fenced(text: string, longest = 4000): string {
  const shown = text.length > longest ? `…${text.slice(-longest)}` : text;
  const longestRun = Math.max(2, ...(shown.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${shown}\n${fence}`;
}
