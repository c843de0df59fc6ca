import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { UsageRow } from "../../../../app/usage.ts";
import { costOf, tokensUsed } from "../../../../domain/usage.ts";
import { count, dollars } from "../../../../text/units.ts";
import type { BoardState, UsageReport } from "../../protocol.ts";
import { DayChart, type Measure, RankChart } from "../parts/charts.tsx";
import { Switch } from "../parts/fields.tsx";
import { Empty, Heading, Loaded, Panel } from "../parts/states.tsx";
import { UsageTable } from "../parts/usage-table.tsx";
import { runLink } from "../route.ts";
import { useResource } from "../use-resource.ts";

const MAX_BARS = 10;
const SPANS = [7, 30, 90].map((value) => ({ value, name: `${value} days` }));
const TOKENS: Measure = { of: (row) => tokensUsed([row]), shown: count };
const COST: Measure = { of: ({ costUsd }) => costUsd ?? 0, shown: dollars };
const MEASURES = [
  { value: TOKENS, name: "Tokens" },
  { value: COST, name: "Cost" },
];

/** Oldest first, as YYYY-MM-DD in local time, which is how usage is kept. */
function lastDays(span: number): string[] {
  return Array.from({ length: span }, (_, index) => {
    const day = new Date();
    day.setDate(day.getDate() - (span - 1 - index));
    return day.toLocaleDateString("sv");
  });
}

function Figures({ group, rows }: { group: string; rows: UsageRow[] }): JSX.Element {
  return (
    <details class="figures">
      <summary class="caption">All figures</summary>
      <UsageTable group={group} rows={rows} />
    </details>
  );
}

function Report({ report, days, measure }: { report: UsageReport; days: string[]; measure: Measure }): JSX.Element {
  if (report.day.length === 0) {
    const text = "Tokens and cost show here once an agent that reports them has worked.";
    return <Empty icon="chart" title={`No usage in the last ${days.length} days`} text={text} />;
  }
  const totals = {
    Tokens: count(tokensUsed(report.day)),
    "Cost that agents reported": dollars(costOf(report.day)),
    Tickets: count(report.ticket.length),
    "Cache reads, on top": count(report.day.reduce((sum, { cacheRead }) => sum + cacheRead, 0)),
  };
  const ranking = (group: string, unranked: UsageRow[], link?: (key: string) => string): JSX.Element => {
    const rows = unranked.toSorted((first, second) => measure.of(second) - measure.of(first));
    return (
      <Panel title={`By ${group.toLowerCase()}`}>
        <RankChart rows={rows.slice(0, MAX_BARS)} measure={measure} link={link} />
        <Figures group={group} rows={rows} />
      </Panel>
    );
  };
  return (
    <>
      <dl class="totals">
        {Object.entries(totals).map(([name, total]) => (
          <div key={name} class="panel">
            <dt class="caption">{name}</dt>
            <dd>{total}</dd>
          </div>
        ))}
      </dl>
      <Panel title="By day">
        <DayChart days={days} rows={report.day} measure={measure} />
        <Figures group="Day" rows={report.day} />
      </Panel>
      <div class="pairs">
        {ranking("Ticket", report.ticket, runLink)}
        <div class="stack">
          {ranking("Model", report.model)}
          {ranking("Role", report.role)}
        </div>
      </div>
    </>
  );
}

export function UsagePage({ board }: { board: BoardState }): JSX.Element {
  const [span, setSpan] = useState(30);
  const [measure, setMeasure] = useState(TOKENS);
  const days = lastDays(span);
  const version = board.runs.reduce((sum, { tokens }) => sum + tokens, 0);
  return (
    <div class="page">
      <Heading title="Usage">
        <Switch label="Measure" options={MEASURES} value={measure} onChange={setMeasure} />
        <Switch label="Period" options={SPANS} value={span} onChange={setSpan} />
      </Heading>
      <Loaded resource={useResource<UsageReport>(`/api/usage?since=${days[0]}`, { version })}>
        {(report) => <Report report={report} days={days} measure={measure} />}
      </Loaded>
    </div>
  );
}
