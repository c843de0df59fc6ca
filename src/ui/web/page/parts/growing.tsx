import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props<Item> {
  items: readonly Item[];
  step: number;
  children(item: Item, index: number): ComponentChildren;
}

/** Draws the start of a long list, and more as its end comes into sight. */
export function Growing<Item>({ items, step, children }: Props<Item>): JSX.Element {
  const [shown, setShown] = useState(step);
  const more = useRef<HTMLButtonElement>(null);
  const left = items.length - shown;
  const grow = (): void => setShown(shown + step);
  useEffect(() => {
    if (more.current === null) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && grow(), { rootMargin: "600px" });
    observer.observe(more.current);
    return () => observer.disconnect();
  }, [shown, left > 0]);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {left > 0 && (
        <button type="button" class="more" ref={more} onClick={grow}>
          {left.toLocaleString()} more
        </button>
      )}
    </>
  );
}
