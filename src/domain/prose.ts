const OPENING_HEADING = /^(?:#{1,6}[ \t]+(.*)|(.+)(?:\r\n|\r|\n)={2,}(?!\S))(?:[ \t]*[\r\n])*/;

/** The description without an opening heading that only repeats the title, for a text that gives both. */
export function withoutTitle(description: string, title: string): string {
  const text = description.trimStart();
  const [whole = "", marked, underlined] = OPENING_HEADING.exec(text) ?? [];
  const heading = (marked ?? underlined)?.trim().replace(/\s#+$/, "").trim();
  return heading === title ? text.slice(whole.length) : description;
}

/** The lines of a description, with those inside code fences blanked. */
export function proseLines(description: string): string[] {
  let fence: string | undefined;
  return description.split(/\r\n|\r|\n/).map((line) => {
    const mark = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 200))?.[1];
    const inside = fence !== undefined;
    if (fence === undefined) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;
    return inside || mark ? "" : line;
  });
}
