import type { JSX } from "preact";
import type { BoardState, RunDetail } from "../../../protocol.ts";
import { runApi } from "../../api.ts";
import { focusOn, useKeys } from "../../keys.ts";
import { Entries } from "../../parts/entries.tsx";
import { Empty, Notice, Skeleton } from "../../parts/states.tsx";
import { Age, Outside, Paragraph, STATE_TONES, StateBadge, Words } from "../../parts/text.tsx";
import { runLink } from "../../route.ts";
import { useResource } from "../../use-resource.ts";
import { Unwatched } from "../board.tsx";
import { Actions, Approval, Composer, Overruling } from "./actions.tsx";
import { Diff } from "./diff.tsx";
import { Facts } from "./facts.tsx";
import { Rounds } from "./rounds.tsx";
import { Network, RunUsage, Spec } from "./tabs.tsx";
import { Terminal } from "./terminal.tsx";

interface Tab {
  name: string;
  count?(run: RunDetail): number;
  View(props: { run: RunDetail; journalled: number }): JSX.Element;
}

const TERMINAL: Tab = { name: "Terminal", View: Terminal };
const TABS: Tab[] = [
  TERMINAL,
  { name: "Timeline", View: Timeline },
  { name: "Rounds", count: ({ rounds }) => rounds.length, View: Rounds },
  { name: "Diff", count: ({ changedFiles }) => changedFiles.length, View: Diff },
  { name: "Spec", View: Spec },
  { name: "Network", count: ({ deniedHosts }) => deniedHosts.length, View: Network },
  { name: "Usage", View: RunUsage },
];

function Timeline({ run, journalled }: { run: RunDetail; journalled: number }): JSX.Element {
  // Without a start, a short timeline would cost a read of the whole journal.
  const query = new URLSearchParams({ run: run.run, since: run.createdAt });
  return <Entries query={query.toString()} journalled={journalled} />;
}

function Situation({ run }: { run: RunDetail }): JSX.Element | null {
  const commit = run.state === "awaiting-approval" ? run.rounds.at(-1)?.commit : undefined;
  const toReview = run.state === "in-review" ? run.pullRequest : undefined;
  if (!(run.reason || run.question || run.waitingFor || commit || toReview)) return null;
  return (
    <div class={`situation ${STATE_TONES[run.state]}`}>
      <div>
        <Paragraph text={run.reason || (toReview ? "its pull request awaits review" : "")} />
        {run.waitingFor && <p>{run.waitingFor.message}</p>}
        {run.question && (
          <blockquote>
            <Words text={run.question} />
          </blockquote>
        )}
        {run.dialog && (
          <p class="muted">
            This is a dialog in the agent's terminal, which <code>crew attach {run.ticket}</code> lets you answer. A
            message waits until then.
          </p>
        )}
      </div>
      {commit && <Approval run={run} commit={commit} />}
      {run.canOverrule && run.head && <Overruling run={run} commit={run.head} />}
      {toReview && <Outside href={toReview}>Open the pull request</Outside>}
    </div>
  );
}

export function RunPage({ id, tab, board }: { id: string; tab: string | undefined; board: BoardState }): JSX.Element {
  const card = board.runs.find(({ run, ticket }) => [run, ticket.toLowerCase()].includes(id.toLowerCase()));
  // The last activity and the count of denials move on without the card changing.
  const { value: run, error } = useResource<RunDetail>(runApi(id), { version: card, everyMs: card && 5000 });
  const linkTo = ({ name }: Tab): string => runLink(id, name.toLowerCase());
  useKeys({
    ...Object.fromEntries(TABS.map((each, index) => [index + 1, () => location.replace(linkTo(each))])),
    m: () => focusOn(".composer textarea"),
  });
  if (run === undefined) {
    const link = { href: "#/", name: "Back to the board" };
    return error ? <Empty icon="search" title="This run cannot be shown" text={error} link={link} /> : <Skeleton />;
  }
  const current = TABS.find(({ name }) => name.toLowerCase() === tab) ?? TERMINAL;

  return (
    <div class="page run">
      <header class="run-heading">
        <div>
          <p class="crumbs muted">
            <a href="#/">Board</a> / <b>{run.ticket}</b>
            <StateBadge state={run.state} />
            <span>
              for <Age time={run.since} />
            </span>
          </p>
          <h1>{run.title}</h1>
        </div>
        {!run.finished && <Actions run={run} />}
      </header>
      {error && <Notice tone="bad" text={error} />}
      {!run.finished && <Unwatched status={board.status} />}
      {run.caveats.map((caveat) => (
        <Notice key={caveat} tone="warn" text={caveat} />
      ))}
      <Situation run={run} />
      <div class={`run-body ${run.question ? "asking" : ""}`}>
        <div class="stack">
          <nav class="tabs" aria-label="This run">
            {TABS.map((each) => (
              <a key={each.name} href={linkTo(each)} aria-current={each === current ? "page" : undefined}>
                {each.name}
                {(each.count?.(run) ?? 0) > 0 && <span class="count">{each.count?.(run)}</span>}
              </a>
            ))}
          </nav>
          <current.View run={run} journalled={board.status.journalled} />
        </div>
        <aside class="stack">
          {!run.finished && <Composer run={run} />}
          <Facts run={run} />
        </aside>
      </div>
    </div>
  );
}
