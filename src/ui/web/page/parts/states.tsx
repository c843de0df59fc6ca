import type { ComponentChildren, JSX } from "preact";
import type { Resource } from "../use-resource.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Paragraph } from "./text.tsx";

interface EmptyProps {
  icon: IconName;
  title: string;
  text?: string;
  link?: { href: string; name: string };
}

export function Empty({ icon, title, text, link }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {text && <Paragraph class="muted" text={text} />}
      {link && (
        <a class="button" href={link.href}>
          {link.name}
        </a>
      )}
    </div>
  );
}

interface NoticeProps {
  tone: "calm" | "warn" | "bad";
  text: string;
  children?: ComponentChildren;
}

export function Notice({ tone, text, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice row ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={tone === "calm" ? "info" : "warn"} />
      <Paragraph text={text} />
      {children}
    </div>
  );
}

export function Skeleton(): JSX.Element {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface LoadedProps<Value> {
  resource: Resource<Value>;
  children(value: Value): ComponentChildren;
}

export function Loaded<Value>({ resource: { value, error, reload }, children }: LoadedProps<Value>): ComponentChildren {
  if (error === undefined) return value === undefined ? <Skeleton /> : children(value);
  return (
    <Notice tone="bad" text={error}>
      <button type="button" onClick={reload}>
        Try again
      </button>
    </Notice>
  );
}

export function Panel({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Heading({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="heading">
      <h1>{title}</h1>
      {children}
    </div>
  );
}
