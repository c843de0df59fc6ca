import { useState } from "preact/hooks";

/** Text that is being written, which outlasts a look at another page and a restart of the board. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `draft ${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");
  function write(next: string): void {
    setText(next);
    sessionStorage.setItem(key, next);
  }
  return [text, write];
}
