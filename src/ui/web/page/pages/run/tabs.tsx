import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { denialCause, explainDenial } from "../../../../../domain/denial.ts";
import type { DeniedHost } from "../../../../../domain/sandbox.ts";
import type { RunDetail } from "../../../protocol.ts";
import { Growing } from "../../parts/growing.tsx";
import { Empty, Panel } from "../../parts/states.tsx";
import { Badge, moment, plural, Words } from "../../parts/text.tsx";
import { useAsking } from "../../parts/toasts.tsx";
import { UsageTable } from "../../parts/usage-table.tsx";

export function Spec({ run: { criteria = [], spec } }: { run: RunDetail }): JSX.Element {
  if (criteria.length === 0 && !spec) {
    return <Empty icon="file" title="No spec" text="A lead's acceptance criteria and a designer's spec show here." />;
  }
  return (
    <>
      {criteria.length > 0 && (
        <Panel title="Acceptance criteria">
          <ol class="criteria">
            {criteria.map((criterion) => (
              <li key={criterion}>
                <Words text={criterion} />
              </li>
            ))}
          </ol>
        </Panel>
      )}
      {spec && (
        <Panel title="The designer's spec">
          <div class="prose">
            {spec
              .split(/^#{1,6} +(.+)\n*/m)
              .map((part, index) =>
                index % 2 ? (
                  <h3 key={index}>{part}</h3>
                ) : (
                  <Words key={index} text={part.trimEnd().replace(/^( *)[-*] /gm, "$1• ")} />
                ),
              )}
          </div>
        </Panel>
      )}
    </>
  );
}

function Denial(denial: DeniedHost): JSX.Element {
  const { host, port, count, lastAt } = denial;
  const { why, remedy } = explainDenial(denial);
  const isUnlisted = denialCause(denial) === "unlisted";
  const [allowedAfter, setAllowedAfter] = useState<number>();
  const { busy, ask } = useAsking();
  // The agent chose this name, so it must not turn into a rule for more than the one host.
  const isOneHost = !/[*/]|^\./.test(host);
  async function allow(): Promise<void> {
    const address = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
    if (await ask("/api/allow", { host: `https://${address}:${port}` })) setAllowedAfter(lastAt);
  }
  return (
    <div class="denial row">
      <div>
        <code>{`${host}:${port}`}</code>
        <p class="muted">
          {why} · {plural(count, "time")}, last on {moment(lastAt)}
        </p>
        {!isUnlisted && <p>To mend it, {remedy}.</p>}
      </div>
      {!isUnlisted ? null : allowedAfter === lastAt ? (
        <Badge tone="good">allowed</Badge>
      ) : (
        <button type="button" aria-label={`Allow ${host}`} disabled={busy || !isOneHost} onClick={allow}>
          Allow
        </button>
      )}
    </div>
  );
}

export function Network({ run: { deniedHosts } }: { run: RunDetail }): JSX.Element {
  if (deniedHosts.length === 0) {
    const text = "A host that the sandbox keeps this run from reaching shows here, and you can allow it.";
    return <Empty icon="lock" title="No host was denied" text={text} />;
  }
  return (
    <section class="panel rows" aria-label="Denied hosts">
      <header>
        <h2>Denied hosts</h2>
        <span class="muted">Allowing one opens it to every run.</span>
      </header>
      <Growing items={deniedHosts} step={50}>
        {(denied) => <Denial key={`${denied.host}:${denied.port}`} {...denied} />}
      </Growing>
    </section>
  );
}

export function RunUsage({ run: { usage } }: { run: RunDetail }): JSX.Element {
  if (usage.role.length === 0)
    return <Empty icon="chart" title="No usage" text="This run's agents have reported none." />;
  return (
    <>
      <Panel title="By role">
        <UsageTable group="Role" rows={usage.role} />
      </Panel>
      <Panel title="By model">
        <UsageTable group="Model" rows={usage.model} />
      </Panel>
    </>
  );
}
