const MARKED = /^[ \t>*_#•●⏺✦-]*QUESTION[*_]*:[*_]*(?!`)\s*(?!(?:none|n\/a)\W*$)(?=\S)/m;

export function withoutCodeBlocks(text: string): string {
  return text.replace(/```.*?```/gs, "");
}

/** What follows a line's `QUESTION:`, which is how the prompt tells an agent to ask. One in a code block is code. */
export function markedQuestion(text: string): string | undefined {
  const marked = MARKED.test(withoutCodeBlocks(text)) ? MARKED.exec(text) : null;
  return marked ? text.slice(marked.index + marked[0].length) : undefined;
}
