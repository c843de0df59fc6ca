import type { JSX } from "preact";
import type { FindingSeverity, GateResult, Verdict } from "../../../../../domain/round.ts";
import { differenceParts } from "../../../../../text/difference.ts";
import type { RunDetail } from "../../../protocol.ts";
import { Icon } from "../../parts/icon.tsx";
import { Empty } from "../../parts/states.tsx";
import { Badge, moment, type Tone, Words } from "../../parts/text.tsx";
import { Output } from "./terminal.tsx";

const FINDING_TONES: Record<FindingSeverity, Tone> = { nit: "calm", minor: "busy", major: "warn", critical: "bad" };
const OUTCOME_TONES = {
  passed: "good",
  unverified: "warn",
  "no gates": "calm",
  failed: "bad",
  void: "calm",
  "under way": "checking",
} as const;

function Gate({ name, command, passed, ending, output, difference }: GateResult): JSX.Element {
  const parts = differenceParts({ difference }).map(([heading, lines]) => `${heading}:\n${lines}`);
  return (
    <details class="fold" open={!passed}>
      <summary>
        <span class={`mark ${passed ? "good" : "bad"}`}>
          <Icon name={passed ? "pass" : "fail"} />
        </span>
        <b>{name}</b>
        <code>{command}</code>
        <span class="muted">{passed ? "passed" : ending}</span>
      </summary>
      {parts.length > 0 && <Output text={parts.join("\n\n")} label={`How ${name} differs from the base`} />}
      <Output text={output || "(no output)"} label={`Output of ${name}`} />
    </details>
  );
}

function Judgement({ role, summary, findings }: Verdict): JSX.Element {
  return (
    <div class="verdict">
      <p>
        <b>{role}</b> <Words text={summary} />
      </p>
      {findings.map(({ severity, file, line, message }, index) => (
        <div key={index} class="finding">
          <Badge tone={FINDING_TONES[severity]}>{severity}</Badge>
          <p class="prose">
            {file && <code>{line === undefined ? file : `${file}:${line}`}</code>} <Words text={message} />
          </p>
        </div>
      ))}
    </div>
  );
}

function RoundPanel({ number, commit, at, outcome, gates = [], verdicts }: RunDetail["rounds"][number]): JSX.Element {
  return (
    <section class="panel rows" aria-label={`Round ${number}`}>
      <header>
        <h2>Round {number}</h2>
        <Badge tone={OUTCOME_TONES[outcome ?? "under way"]}>{outcome ?? "under way"}</Badge>
        <span class="muted">
          <code>{commit.slice(0, 7)}</code> · {moment(at)}
        </span>
      </header>
      {gates.map((gate) => (
        <Gate key={gate.name} {...gate} />
      ))}
      {verdicts.map((verdict) => (
        <Judgement key={verdict.role} {...verdict} />
      ))}
      {outcome && gates.length + verdicts.length === 0 && <p class="verdict muted">No gate or role checked it.</p>}
    </section>
  );
}

export function Rounds({ run: { rounds } }: { run: RunDetail }): JSX.Element {
  if (rounds.length === 0) {
    return <Empty icon="pass" title="No rounds yet" text="When the agent finishes, gates and roles check its work." />;
  }
  return (
    <>
      {rounds.toReversed().map((round) => (
        <RoundPanel key={round.number} {...round} />
      ))}
    </>
  );
}
