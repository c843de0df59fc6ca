import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { InboxItem, InboxKind } from "../../../../app/inbox.ts";
import { LOCAL_HOST } from "../../../../domain/host.ts";
import { count, dollars } from "../../../../text/units.ts";
import type { QueueCard, RunCard } from "../../protocol.ts";
import {
  Age,
  Badge,
  CI_TONES,
  isWebAddress,
  plural,
  pullRequestName,
  StateBadge,
  type Tone,
  Words,
} from "../parts/text.tsx";
import { runLink } from "../route.ts";

export type Item = RunCard | QueueCard;

function runCard(run: RunCard, isImplied: boolean): JSX.Element {
  const note = run.question ?? run.reason;
  const spent = run.costUsd === undefined ? run.tokens > 0 && `${count(run.tokens)} tokens` : dollars(run.costUsd);
  const facts = [run.model, run.host !== LOCAL_HOST && run.host, run.round > 0 && `round ${run.round}`, spent];
  return (
    <a class="card" href={runLink(run.run)} data-ticket={run.ticket}>
      <span class="card-top">
        <b>{run.ticket}</b>
        <Age time={run.since} />
      </span>
      <span class="card-title">{run.title}</span>
      {run.caveats.map((caveat) => (
        <span key={caveat} class="card-note caveat" title={caveat}>
          {caveat}
        </span>
      ))}
      {note && (
        <span class="card-note">
          <Words text={note} />
        </span>
      )}
      {run.waitingFor && <span class="card-note">{run.waitingFor.message}</span>}
      <span class="card-badges">
        {!isImplied && <StateBadge state={run.state} />}
        {run.pullRequest && <Badge tone="calm">pull request {pullRequestName(run.pullRequest)}</Badge>}
        {run.ci && <Badge tone={CI_TONES[run.ci]}>CI {run.ci}</Badge>}
        {run.denials > 0 && <Badge tone="warn">{plural(run.denials, "host")} denied</Badge>}
        {run.overlaps.length > 0 && <Badge tone="calm">overlaps {run.overlaps.join(", ")}</Badge>}
      </span>
      <span class="card-facts">{facts.filter(Boolean).join(" · ")}</span>
    </a>
  );
}

/** A ticket that waits has no run to show, so it leads to the tracker. */
function trackerLink({ url }: { url: string | undefined }): JSX.AnchorHTMLAttributes<HTMLAnchorElement> {
  return isWebAddress(url) ? { href: url, target: "_blank", rel: "noopener noreferrer" } : { tabIndex: 0 };
}

function queuedCard(queued: QueueCard): JSX.Element {
  return (
    <a class="card" {...trackerLink(queued)} data-ticket={queued.ticket}>
      <span class="card-top">
        <b>{queued.ticket}</b>
        {queued.held && <Badge tone="warn">held</Badge>}
      </span>
      <span class="card-title">{queued.title}</span>
      <span class="card-note" title={queued.reason}>
        <Words text={queued.reason} />
      </span>
    </a>
  );
}

/** A state that is the column's own is not repeated on the card. */
export function Card({ item, columnState }: { item: Item; columnState: string | undefined }): JSX.Element {
  return useMemo(() => ("run" in item ? runCard(item, item.state === columnState) : queuedCard(item)), [item]);
}

const NEXT_STEPS: Partial<Record<InboxKind, { name?: string; tab?: string; tone?: Tone }>> = {
  question: { name: "Answer" },
  approval: { name: "Review", tab: "diff" },
  stopped: { tab: "rounds" },
  failed: { tone: "bad" },
  damaged: { tone: "bad" },
  paused: { tone: "calm" },
  held: { name: "Edit" },
};

export function Need({ need }: { need: InboxItem }): JSX.Element {
  const { kind, ticket, title, since, commands, caveats = [] } = need;
  const text = [...caveats, need.text].join(". ");
  const { name = "Open", tab, tone = "warn" } = NEXT_STEPS[kind] ?? {};
  const link = ["held", "damaged", "slots"].includes(kind) ? trackerLink(need) : { href: runLink(ticket, tab) };
  return (
    <a class="need" {...link}>
      <span>
        <Badge tone={tone}>{kind}</Badge>
      </span>
      <b>{ticket}</b>
      <span class="need-title">{title || <code>{commands[0]}</code>}</span>
      <span class="need-why" title={text}>
        <Words text={text} />
      </span>
      <span class="muted">{since && <Age time={since} />}</span>
      <span class="need-step">{link.href && `${name} →`}</span>
    </a>
  );
}
