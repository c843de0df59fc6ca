import type { JSX } from "preact";
import type { Check } from "../../../../domain/check.ts";
import { Icon } from "../parts/icon.tsx";
import { Heading, Loaded } from "../parts/states.tsx";
import { Paragraph, plural } from "../parts/text.tsx";
import { useResource } from "../use-resource.ts";

const RESULTS = ["fail", "warn", "pass"] as const;
const TONES = { fail: "bad", warn: "warn", pass: "good" };

function Checks({ checks }: { checks: Check[] }): JSX.Element {
  const [failed = [], warned = [], passed = []] = RESULTS.map((kind) => checks.filter(({ result }) => result === kind));
  return (
    <>
      <p class="lead muted">
        <b>{failed.length > 0 ? "Something needs mending." : "The crew is ready."}</b> {passed.length} passed,{" "}
        {plural(warned.length, "warning")}, {failed.length} failed.
      </p>
      <ul class="panel rows">
        {[...failed, ...warned, ...passed].map((check) => (
          <li key={check.name + check.detail} class="check">
            <span class={`mark ${TONES[check.result]}`} role="img" aria-label={check.result}>
              <Icon name={check.result} />
            </span>
            <b>{check.name}</b>
            <div>
              <Paragraph class="muted" text={check.detail} />
              {check.result !== "pass" && <Paragraph text={check.remedy} />}
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

export function HealthPage(): JSX.Element {
  const resource = useResource<Check[]>("/api/health");
  return (
    <div class="page">
      <Heading title="Health">
        <button type="button" disabled={resource.loading} onClick={resource.reload}>
          {resource.loading ? "Checking…" : "Check again"}
        </button>
      </Heading>
      <Loaded resource={resource}>{(checks) => <Checks checks={checks} />}</Loaded>
    </div>
  );
}
