const ADDRESS = /^\s*@crew(?![\w-])[:,]?\s*/i;

/** What follows `@crew`, or undefined if the text does not start with that word. */
export function addressedText(text: string): string | undefined {
  return ADDRESS.test(text) ? text.replace(ADDRESS, "").trimEnd() : undefined;
}
