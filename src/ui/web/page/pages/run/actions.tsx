import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Outcome, RunDetail, RunRequest } from "../../../protocol.ts";
import { runApi } from "../../api.ts";
import { submitOnControlEnter } from "../../keys.ts";
import { Dialog } from "../../parts/dialog.tsx";
import { Icon } from "../../parts/icon.tsx";
import { Notice } from "../../parts/states.tsx";
import { Badge } from "../../parts/text.tsx";
import { useAsking } from "../../parts/toasts.tsx";
import { useDraft } from "../../use-draft.ts";

interface Steering {
  busy: boolean;
  steer(request: RunRequest): Promise<Outcome | undefined>;
}

function useSteering({ run }: RunDetail, onRefusal?: (why: string) => void): Steering {
  const { busy, ask } = useAsking(onRefusal);
  return { busy, steer: (request) => ask(runApi(run), request) };
}

interface ConfirmProps {
  run: RunDetail;
  action: "reject" | "cleanup";
  onClose(): void;
}

function Confirm({ run, action, onClose }: ConfirmProps): JSX.Element {
  const [refusal, setRefusal] = useState<string>();
  const { busy, steer } = useSteering(run, setRefusal);
  const danger = action === "cleanup";
  const perform = (fields: FormData): Promise<unknown> =>
    steer(danger ? { action } : { action, text: String(fields.get("why")) });
  return (
    <Dialog
      title={danger ? `Clean up ${run.ticket}?` : `Reject ${run.ticket}`}
      onClose={onClose}
      confirm={{ name: danger ? "Clean up" : "Send back", danger, busy, perform }}
    >
      {danger ? (
        <p class="muted">
          This ends the run, stops its agent and removes its worktree. Work that the remote lacks is saved first, and
          this page then says how to bring it back.
        </p>
      ) : (
        <label class="field">
          <span>What should the agent change?</span>
          <textarea name="why" rows={5} required />
        </label>
      )}
      {refusal && <Notice tone="bad" text={refusal} />}
    </Dialog>
  );
}

export function Actions({ run }: { run: RunDetail }): JSX.Element {
  const [confirming, setConfirming] = useState(false);
  const { busy, steer } = useSteering(run);
  return (
    <div class="buttons">
      {run.canResume && (
        <button type="button" class="primary" disabled={busy} onClick={() => steer({ action: "resume" })}>
          <Icon name="play" />
          Resume
        </button>
      )}
      {run.state !== "paused" && run.state !== "failed" && (
        <button type="button" disabled={busy} onClick={() => steer({ action: "pause" })}>
          <Icon name="pause" />
          Pause
        </button>
      )}
      <button type="button" onClick={() => setConfirming(true)}>
        <Icon name="trash" />
        Clean up
      </button>
      {confirming && <Confirm run={run} action="cleanup" onClose={() => setConfirming(false)} />}
    </div>
  );
}

/** Apart from the other actions, so that Approve never turns up where a person was about to click Pause. */
export function Approval({ run, commit }: { run: RunDetail; commit: string }): JSX.Element {
  const [rejecting, setRejecting] = useState(false);
  const { busy, steer } = useSteering(run);
  return (
    <div class="buttons">
      <button type="button" disabled={busy} onClick={() => setRejecting(true)}>
        <Icon name="close" />
        Reject
      </button>
      <button type="button" class="primary" disabled={busy} onClick={() => steer({ action: "approve", commit })}>
        <Icon name="check" />
        Approve {commit.slice(0, 7)}
      </button>
      {rejecting && <Confirm run={run} action="reject" onClose={() => setRejecting(false)} />}
    </div>
  );
}

export function Overruling({ run, commit }: { run: RunDetail; commit: string }): JSX.Element {
  const [confirming, setConfirming] = useState(false);
  const { busy, steer } = useSteering(run);
  const perform = (): Promise<unknown> => steer({ action: "overrule", commit });
  return (
    <div class="buttons">
      <button type="button" onClick={() => setConfirming(true)}>
        Go on anyway
      </button>
      {confirming && (
        <Dialog
          title={`Let ${run.ticket} go on?`}
          onClose={() => setConfirming(false)}
          confirm={{ name: "Go on anyway", danger: true, busy, perform }}
        >
          <p class="muted">
            This is overruled, and {commit.slice(0, 7)} can be pushed as it is: {run.reason}.
          </p>
        </Dialog>
      )}
    </div>
  );
}

export function Composer({ run }: { run: RunDetail }): JSX.Element {
  const [text, setText] = useDraft(`message ${run.run}`);
  const { busy, steer } = useSteering(run);
  const isBlank = text.trim() === "";
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!isBlank && (await steer({ action: "send", text }))) setText("");
  }
  return (
    <form class="panel composer" onSubmit={submit} onKeyDown={submitOnControlEnter}>
      <textarea
        rows={3}
        aria-label="Message to the agent"
        placeholder={run.question && !run.dialog ? "Answer the agent" : "Write to the agent"}
        value={text}
        readOnly={busy}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="buttons">
        <span class="muted">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd>
        </span>
        <button type="submit" class={isBlank ? "" : "primary"} disabled={busy || isBlank}>
          Send
        </button>
      </div>
      {run.messages.map((message, index) => (
        <p key={index} class="pending">
          <Badge tone={message.state === "undelivered" ? "bad" : "calm"}>{message.state}</Badge> {message.text}
        </p>
      ))}
    </form>
  );
}
