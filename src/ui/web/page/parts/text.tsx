import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { CiState } from "../../../../domain/checkout.ts";
import type { RunState } from "../../../../domain/state.ts";
import { age } from "../../../../text/units.ts";
import { Icon } from "./icon.tsx";

export type Tone = "calm" | "busy" | "checking" | "warn" | "bad" | "good";

export const CI_TONES: Record<CiState, Tone> = {
  green: "good",
  red: "bad",
  pending: "checking",
  unknown: "warn",
  none: "calm",
};

export const STATE_TONES: Record<RunState, Tone> = {
  preparing: "busy",
  working: "busy",
  "needs-input": "warn",
  verifying: "checking",
  "awaiting-approval": "warn",
  "in-review": "good",
  waiting: "calm",
  paused: "calm",
  failed: "bad",
  done: "good",
};

/** Plain text, with what stands between backticks set as code. */
export function Words({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Paragraph({ text, class: look }: { text: string; class?: string }): JSX.Element {
  return (
    <p class={look}>
      <Words text={text} />
    </p>
  );
}

export function isWebAddress(address: string | undefined): address is string {
  return /^https?:\/\//i.test(address ?? "");
}

/** The only way that anyone else's address becomes a link. Any but a web address stays text. */
export function Outside({ href, children }: { href: string; children: ComponentChildren }): JSX.Element {
  if (!isWebAddress(href)) return <span title={href}>{children}</span>;
  return (
    <a class="outside" href={href} target="_blank" rel="noopener noreferrer">
      {children}
      <Icon name="external" />
    </a>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StateBadge({ state }: { state: RunState }): JSX.Element {
  return <Badge tone={STATE_TONES[state]}>{state.replace("-", " ")}</Badge>;
}

const clock = new EventTarget();
setInterval(() => clock.dispatchEvent(new Event("tick")), 1000);

export function Age({ time, suffix = "" }: { time: string; suffix?: string }): JSX.Element {
  const [, redrawIfNew] = useState("");
  useEffect(() => {
    const onTick = (): void => redrawIfNew(age(time));
    clock.addEventListener("tick", onTick);
    return () => clock.removeEventListener("tick", onTick);
  }, [time]);
  return (
    <time dateTime={time} title={moment(time)}>
      {age(time) + suffix}
    </time>
  );
}

const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export function moment(time: string | number): string {
  return MOMENT.format(new Date(time));
}

export function pullRequestName(url: string): string {
  return `#${url.split("/").at(-1)}`;
}

export function plural(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}
