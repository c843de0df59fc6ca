// The parts of an agent's last message that are meant for its pull request.
const OPENING = String.raw`^[ \t•●⏺✦]*<pull-request>`;
/** A long message is cut short, and may have lost its closing tag. */
const BLOCK = new RegExp(String.raw`${OPENING}((?:(?!${OPENING})[\s\S])*?)(?:</pull-request>|(?![\s\S]))`, "gm");

/** Opens the agent's reply to the comment of that number. */
export const REPLY_LINE = /^[ \t>*_#•●⏺✦-]*REPLY [#[]?(\d+)\]?[*_]*:[*_]*[ \t]*/m;

/** Takes out the description, from between the tags that the prompt names. The last one counts. */
export function splitDescription(words: string): { description: string | undefined; rest: string } {
  const description = [...words.matchAll(BLOCK)].at(-1)?.[1]?.trim() || undefined;
  return { description, rest: words.replace(BLOCK, "").trim() };
}
