const MARKED = /^[ \t>*_#•●⏺✦-]*QUESTION[*_]*:[*_]*(?!`)\s*(?!(?:none|n\/a)\W*$)(?=\S)/m;

const ANSWER_MARK = /^[ \t>*_#•●⏺✦-]{0,12}ANSWER[*_]*:[*_]*(?!`)\s*(?=\S)/gm;

/** Where a line's `ANSWER:` is, with which an agent makes its findings the delivery. One in a code block is code. */
export function findAnswerMark(text: string, which: "first" | "last"): { start: number; end: number } | undefined {
  const prose = text.replace(/```.*?```/gs, (block) => "x".repeat(block.length));
  const mark = [...prose.matchAll(ANSWER_MARK)].at(which === "first" ? 0 : -1);
  return mark && { start: mark.index, end: mark.index + mark[0].length };
}

export function withoutCodeBlocks(text: string): string {
  return text.replace(/```.*?```/gs, "");
}

/** What follows a line's `QUESTION:`, which is how the prompt tells an agent to ask. One in a code block is code. */
export function markedQuestion(text: string): string | undefined {
  const marked = MARKED.test(withoutCodeBlocks(text)) ? MARKED.exec(text) : null;
  const question = marked ? text.slice(marked.index + marked[0].length) : undefined;
  // Findings often restate what was asked.
  return question !== undefined && findAnswerMark(question, "first") ? undefined : question;
}
