import type { JSX } from "preact";
import type { UsageRow } from "../../../../app/usage.ts";

const MAX_LABELS = 7;
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export interface Measure {
  of(row: UsageRow): number;
  shown(amount: number): string;
}

/** The next of 1, 2, 4, 6, 8 or 10 times a power of ten, so that the scale's middle is a round number too. */
function ceiling(amount: number): number {
  const power = 10 ** Math.floor(Math.log10(amount || 1));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= amount) ?? 10) * power;
}

interface DayProps {
  days: readonly string[];
  rows: readonly UsageRow[];
  measure: Measure;
}

export function DayChart({ days, rows, measure }: DayProps): JSX.Element {
  const amounts = new Map(rows.map((row) => [row.key, measure.of(row)]));
  const top = ceiling(Math.max(...amounts.values()));
  const every = Math.ceil(days.length / MAX_LABELS);
  return (
    <div class="day-chart muted">
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((amount) => (
          <span key={amount}>{measure.shown(amount)}</span>
        ))}
      </div>
      <ol>
        {days.map((day, index) => {
          const amount = amounts.get(day) ?? 0;
          const name = DAY.format(new Date(`${day}T12:00`));
          return (
            <li key={day}>
              <i style={{ height: `${(100 * amount) / top}%` }} />
              <span class="tip">{`${name}: ${measure.shown(amount)}`}</span>
              {(days.length - 1 - index) % every === 0 && <small aria-hidden="true">{name}</small>}
            </li>
          );
        })}
      </ol>
    </div>
  );
}

interface RankProps {
  /** Largest first. */
  rows: readonly UsageRow[];
  measure: Measure;
  link?(key: string): string;
}

export function RankChart({ rows, measure, link }: RankProps): JSX.Element {
  const top = Math.max(...rows.map(measure.of)) || 1;
  return (
    <ol class="rank-chart">
      {rows.map((row) => (
        <li key={row.key}>
          {link ? <a href={link(row.key)}>{row.key}</a> : <span title={row.key}>{row.key}</span>}
          <div>
            <i style={{ width: `${(100 * measure.of(row)) / top}%` }} />
          </div>
          <b>{measure.shown(measure.of(row))}</b>
        </li>
      ))}
    </ol>
  );
}
