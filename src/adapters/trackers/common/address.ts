const ADDRESS = /^\s*@crew(?![\w-])[:,]?\s*/i;

/** What follows `@crew`, or undefined if the text does not start with that word. */
export function addressedText(text: string): string | undefined {
  // A command that is copied from one of crew's comments comes as code.
  const typed = text.replace(/^\s*`(@crew [^`\n]*)`\s*$/i, "$1");
  return ADDRESS.test(typed) ? typed.replace(ADDRESS, "").trimEnd() : undefined;
}
