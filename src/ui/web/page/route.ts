import { useEffect, useState } from "preact/hooks";

function currentRoute(): string[] {
  return location.hash.startsWith("#/") ? location.hash.slice(2).split("/") : [];
}

/** The parts of `#/runs/eng-12/diff`. */
export function useRoute(): string[] {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

export function runLink(run: string, tab?: string): string {
  return `#/runs/${encodeURIComponent(run)}${tab ? `/${tab}` : ""}`;
}
