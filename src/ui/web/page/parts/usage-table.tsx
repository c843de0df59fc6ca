import type { JSX } from "preact";
import type { UsageRow } from "../../../../app/usage.ts";
import { count, dollars } from "../../../../text/units.ts";

const COLUMNS = ["Input", "Output", "Cache read", "Cache write", "Cost"];

export function UsageTable({ group, rows }: { group: string; rows: readonly UsageRow[] }): JSX.Element {
  return (
    <div class="table">
      <table>
        <thead class="muted">
          <tr>
            {[group, ...COLUMNS].map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, input, output, cacheRead, cacheWrite, costUsd }) => (
            <tr key={key}>
              <th scope="row">{key}</th>
              {[...[input, output, cacheRead, cacheWrite].map(count), dollars(costUsd)].map((cell, index) => (
                <td key={COLUMNS[index]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
