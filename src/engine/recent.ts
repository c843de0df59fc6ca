/** Gives the last answer to `ask` about a subject, or a new one if that was asked for before `after`. */
export function recent<Subject extends object, T>(
  ask: (subject: Subject) => Promise<T>,
): (subject: Subject, after: number) => Promise<T> {
  const answers = new WeakMap<Subject, { askedAt: number; answer: Promise<T> }>();
  return (subject, after) => {
    const last = answers.get(subject);
    // One that is yet to be asked shows that the clock was set back.
    if (last !== undefined && last.askedAt >= after && last.askedAt <= Date.now()) return last.answer;
    const fresh = { askedAt: Date.now(), answer: ask(subject) };
    answers.set(subject, fresh);
    return fresh.answer;
  };
}
