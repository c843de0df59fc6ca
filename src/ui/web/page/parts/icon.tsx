import type { JSX } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";
const PATHS = {
  plus: "M8 3v10M3 8h10",
  check: "m3 8.5 3.2 3L13 4.5",
  close: "m4 4 8 8m0-8-8 8",
  pass: `${RING}M5.4 8.2l1.8 1.7 3.4-3.6`,
  fail: `${RING}M5.9 5.9l4.2 4.2m0-4.2-4.2 4.2`,
  warn: "M8 2 1.6 13.4h12.8L8 2Zm0 4.6v3m0 1.9v.1",
  info: `${RING}M8 7.5V11m0-6v.1`,
  theme: `${RING}M8 1.75v12.5M8 5h5M8 8h6M8 11h5`,
  keyboard: "M1.5 4h13v8.5h-13zM4.3 6.8h.1m2.3 0h.1m2.4 0h.1m2.3 0h.1M5 9.8h6",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.4 7.9 3.1 3.1",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  pause: "M5.5 3.5v9m5-9v9",
  play: "M5 3v10l8-5-8-5Z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2m-6 0 .6 9h6.8l.6-9",
  external: "M6.5 3.5h-3v9h9v-3M9.5 2.5h4v4m0-4L8 8",
  board: "M2 2.5h3.2v11H2zM6.4 2.5h3.2v7H6.4zM10.8 2.5H14v9h-3.2z",
  chart: "M2.5 13.5h11M4.5 11V7.5M8 11V3m3.5 8V6",
  terminal: "M1.5 3h13v10h-13zM4.3 6.2 6.3 8l-2 1.8M8.3 10h3",
  file: "M3.5 1.8h5.7l3.3 3.4v9h-9zM6 8h4m-4 2.6h4",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
