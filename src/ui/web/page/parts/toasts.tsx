import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { explain } from "../../../../domain/errors.ts";
import type { Outcome } from "../../protocol.ts";
import { post } from "../api.ts";
import { Icon } from "./icon.tsx";
import { Paragraph } from "./text.tsx";

const SHOWN_MS = 5000;

let announce: ((outcome: Outcome) => void) | undefined;

/** A failure stays until it is dismissed. */
export function Toasts(): JSX.Element {
  const [toasts, setToasts] = useState<Outcome[]>([]);
  const dismiss = (toast: Outcome): void => setToasts((all) => all.filter((each) => each !== toast));
  announce = (toast) => {
    setToasts((all) => [...all.filter(({ message }) => message !== toast.message).slice(-2), toast]);
    if (!toast.failed) setTimeout(() => dismiss(toast), SHOWN_MS);
  };
  return (
    <div class="toasts" aria-live="polite">
      {toasts.map((toast) => (
        <div key={toast.message} class={`toast row ${toast.failed ? "bad" : "good"}`}>
          <Icon name={toast.failed ? "fail" : "pass"} />
          <Paragraph text={toast.message} />
          <button type="button" class="plain" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}

export interface Asking {
  busy: boolean;
  /** Undefined when the request was refused, and so changed nothing. */
  ask(path: string, body: object): Promise<Outcome | undefined>;
}

export function useAsking(onRefusal?: (why: string) => void): Asking {
  const [busy, setBusy] = useState(false);
  async function ask(path: string, body: object): Promise<Outcome | undefined> {
    if (busy) return undefined;
    setBusy(true);
    try {
      const outcome = await post<Outcome>(path, body);
      announce?.(outcome);
      return outcome;
    } catch (error) {
      if (onRefusal) onRefusal(explain(error));
      else announce?.({ message: explain(error), failed: true });
      return undefined;
    } finally {
      setBusy(false);
    }
  }
  return { busy, ask };
}
