import type { JSX } from "preact";
import { Dialog } from "./dialog.tsx";

const SHORTCUTS = [
  ["Board, usage, journal, health", "b u o d"],
  ["New ticket", "n"],
  ["Search this page", "/"],
  ["Next and previous card", "j k"],
  ["Column to the left and right", "h l"],
  ["A run's tabs", "1 2 3 4 5 6 7"],
  ["Write to a run's agent", "m"],
  ["Send what is written", "Ctrl Enter"],
  ["Light or dark", "t"],
  ["Leave a field or a dialog", "Esc"],
] as const;

export function Shortcuts({ onClose }: { onClose(): void }): JSX.Element {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {SHORTCUTS.map(([what, keys]) => (
          <div key={what}>
            <dt>{what}</dt>
            <dd class="row">
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
