const BLOCK = /^[ \t]*<pull-request>[ \t]*\n((?:(?!^[ \t]*<pull-request>)[\s\S])*?)^[ \t]*<\/pull-request>[ \t]*$/gm;

/** Takes out what an agent wrote for its pull request, between the tags that the prompt names. The last such counts. */
export function splitDescription(words: string): { description: string | undefined; rest: string } {
  const description = [...words.matchAll(BLOCK)].at(-1)?.[1]?.trim() || undefined;
  return { description, rest: words.replace(BLOCK, "").trim() };
}
