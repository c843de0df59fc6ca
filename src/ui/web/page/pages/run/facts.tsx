import type { ComponentChildren, JSX } from "preact";
import { describeKept } from "../../../../../text/kept-files.ts";
import { count, dollars } from "../../../../../text/units.ts";
import type { RunDetail } from "../../../protocol.ts";
import { Panel } from "../../parts/states.tsx";
import { Age, Badge, CI_TONES, moment, Outside, Paragraph, pullRequestName } from "../../parts/text.tsx";
import { runLink } from "../../route.ts";

function factsOf(run: RunDetail): Record<string, ComponentChildren> {
  const { ports, pullRequest, costUsd } = run;
  return {
    Ticket: <Outside href={run.url}>{run.ticket}</Outside>,
    "Pull request": pullRequest && <Outside href={pullRequest}>{pullRequestName(pullRequest)}</Outside>,
    CI: run.ci && <Badge tone={CI_TONES[run.ci]}>{run.ci}</Badge>,
    "Not passed on": run.unheard.length > 0 && `comments by ${run.unheard.join(", ")}`,
    Agent: `${run.model} on ${run.host}`,
    Repository: run.repository,
    Branch: run.branch && <code>{run.branch}</code>,
    Commit: run.head && <code>{run.head.slice(0, 7)}</code>,
    Worktree: run.worktree && <code>{run.worktree}</code>,
    Ports: run.worktree && `${ports.first}–${ports.first + ports.count - 1}`,
    Started: moment(run.createdAt),
    Attempt: run.attempt > 1 && run.attempt,
    "Last active": run.lastActivityAt && <Age time={run.lastActivityAt} suffix=" ago" />,
    "Next try": run.retryAt && moment(run.retryAt),
    Usage: run.tokens > 0 && `${count(run.tokens)} tokens${costUsd === undefined ? "" : `, ${dollars(costUsd)}`}`,
  };
}

export function Facts({ run }: { run: RunDetail }): JSX.Element {
  const saved = run.removal?.saved ?? [];
  const kept = run.removal ? describeKept(run.removal) : [];
  return (
    <>
      {saved.length + kept.length > 0 && (
        <Panel title="Saved work">
          {saved.map(({ what, ref, restore }) => (
            <div key={ref}>
              <p class="muted">To bring back {what}:</p>
              <pre class="wrapped">{restore}</pre>
            </div>
          ))}
          {kept.length > 0 && <pre class="wrapped">{kept.join("\n")}</pre>}
        </Panel>
      )}
      {run.summary && (
        <Panel title="The agent's summary">
          <Paragraph class="prose" text={run.summary} />
        </Panel>
      )}
      {run.overlaps.length > 0 && (
        <Panel title="Changes the same files as">
          {run.overlaps.map(({ ticket, files, conflict }) => (
            <p key={ticket}>
              <a href={runLink(ticket, "diff")}>{ticket}</a> {conflict && <Badge tone="bad">would conflict</Badge>}{" "}
              <span class="muted">
                {files.slice(0, 5).join(", ")}
                {files.length > 5 && ` and ${files.length - 5} more`}
              </span>
            </p>
          ))}
        </Panel>
      )}
      <dl class="panel facts">
        {Object.entries(factsOf(run)).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt class="muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  );
}
