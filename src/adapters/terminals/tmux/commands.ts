import type { TerminalLabel } from "../../../domain/terminal.ts";
import { quote, shellLine } from "../../../os/shell.ts";
import { oneLine } from "../../../os/text.ts";
import { octalEscaped } from "../common/text.ts";
import { unexpanded, word } from "./client.ts";
import { FIRST_PANES, hasPane, type Pane, paneCommand, WINDOW_MARK } from "./panes.ts";

export const SESSION = "groundcrew";
export const REFUSED = "crew-refused";

const HAS_SESSION = `#{S:#{?#{==:#{session_name},${SESSION}},1,}}`;
const DETACHED_SIZE = "-x 200 -y 50";
/** The server option that lists the marks which crew has opened and not yet closed. */
const HELD = "@crew-held";
const RESTORE_EXIT = "@crew-restore-exit-empty";

export interface Opening {
  mark: string;
  stamp: string;
  script: string;
  label: TerminalLabel;
}

export function renameWindow(target: string, { title, state }: TerminalLabel): string {
  const name = state === "preparing" || state === "working" ? title : `${title} ${state}`;
  return `rename-window -t ${target} -- ${unexpanded(oneLine(name))}`;
}

/** The "Pane is dead" notice would push the first line off the screen. */
function keepScreen(scope: "-p" | "-w", target: string): string {
  return `set-option ${scope} -t ${target} remain-on-exit on ; set-option -q ${scope} -t ${target} remain-on-exit-format ''`;
}

export function adoptWindow(target: string, { mark, label }: Opening): string {
  return [
    `set-option -w -t ${target} ${WINDOW_MARK} ${mark}`,
    `set-option -wF -t ${target} ${FIRST_PANES} '#{P:#{pane_id} }'`,
    `set-option -w -t ${target} allow-rename off`,
    // When a hook has split the window, no target names the run's own pane yet.
    `if-shell -F -t ${target} '#{==:#{window_panes},1}' { ${keepScreen("-p", target)} } { ${keepScreen("-w", target)} }`,
    renameWindow(target, label),
  ].join(" ; ");
}

/**
 * A server that exits with its last window looks just like one that crashed. So `exit-empty` is off, which also
 * overrules `exit-unattached`, until crew has closed every terminal that it opened.
 */
export const HOLD_SERVER = `if-shell -F '#{exit-empty}' { set-option -s exit-empty off ; set-option -s ${RESTORE_EXIT} 1 }`;

export function releaseServer(mark: string): string[] {
  const restore = `set-option -su ${RESTORE_EXIT} ; set-option -s exit-empty on`;
  return [
    `set-option -sF ${HELD} '#{s/${mark}@//:${HELD}}'`,
    `if-shell -F '#{==:#{${HELD}},}' { set-option -su ${HELD} ; if-shell -F '#{${RESTORE_EXIT}}' { ${restore} } }`,
  ];
}

/** The server itself tests for the pane and makes it, in one step, so that two crew processes cannot both make one. */
export function createUnlessPresent(opening: Opening, directory: string): string {
  const { mark, stamp, script } = opening;
  const firstName = `crew-${stamp}`;
  const window = `-n ${firstName} -c ${unexpanded(directory)} ${paneCommand(mark, stamp, script)}`;
  const create = [
    `if-shell -F '${HAS_SESSION}' { new-window -d -t =${SESSION}: ${window} } { new-session -d -s ${SESSION} ${DETACHED_SIZE} ${window} }`,
    `set-option -t =${SESSION}: destroy-unattached off`,
    `set-option -sa ${HELD} ${mark}@`,
    adoptWindow(`=${SESSION}:=${firstName}`, opening),
  ];
  return `if-shell -F '#{==:${hasPane(mark)},}' { ${create.join(" ; ")} }`;
}

export function respawn(pane: Pane, { mark, stamp, script, label }: Opening): string {
  return [
    keepScreen("-p", pane.id),
    `respawn-pane -k -t ${pane.id} ${paneCommand(mark, stamp, script)}`,
    // The last launch's recorder would get this one's install step.
    `pipe-pane -t ${pane.id}`,
    // The old title would be read as the new agent's activity.
    `select-pane -t ${pane.id} -T ''`,
    ...(pane.windowMark === mark ? [renameWindow(pane.id, label)] : []),
  ].join(" ; ");
}

/** The pane asks for its own pipe, since with the user's hooks no target is sure to name it as it is made. */
export function record(script: string, recorder: readonly string[]): string {
  // tmux would expand `#` and `%` in the command.
  const pipe = `eval "exec $(printf '${octalEscaped(shellLine(recorder))}')"`;
  return `tmux pipe-pane -t "$TMUX_PANE" ${quote(pipe)}; . ${quote(script)}`;
}

/** Closes what crew made. A pane that a person added stays, in a window that is then theirs. */
export function removePanes(panes: Pane[], mark: string): string[] {
  const options = [WINDOW_MARK, FIRST_PANES, "allow-rename", "automatic-rename", "remain-on-exit"];
  const windows = new Set(panes.filter((pane) => pane.windowMark === mark).map((pane) => pane.window));
  const made = panes.filter((pane) => pane.mark === mark || (pane.windowMark === mark && pane.cameWithWindow));
  // A window linked into several sessions is listed once for each.
  const ids = new Set(made.map((pane) => pane.id));
  return [
    ...[...windows].flatMap((window) => options.map((option) => `set-option -wu -t ${window} ${option}`)),
    ...[...ids].map((id) => `kill-pane -t ${id}`),
  ];
}

/**
 * The tmux arguments that deliver a message whose pasted part is on stdin. Keys go as unbracketed pastes, because
 * send-keys would follow `synchronize-panes` into a person's shell.
 */
export function deliver(pane: string, buffer: string, typed: string, pasted: string): string[] {
  const keys = (text: string): string =>
    `set-buffer -b ${buffer}-keys -- ${word(text)} ; paste-buffer -d -b ${buffer}-keys -t ${pane}`;
  const refuse = `display-message -p ${REFUSED}`;
  // Tested in the same step as the paste, since pasting into a dead pane crashes tmux 3.3.
  const ifListening = (commands: string, otherwise: string): string[] => [
    ...["if-shell", "-F", "-t", pane, `#{&&:#{==:#{pane_id},${pane}},#{==:#{pane_dead}#{pane_input_off},00}}`],
    commands,
    otherwise,
  ];
  const write = [
    `copy-mode -q -t ${pane}`,
    ...(typed ? [keys(typed)] : []),
    ...(pasted ? [`paste-buffer -p -d -b ${buffer} -t ${pane}`] : []),
  ];
  return [
    ...(pasted ? ["load-buffer", "-b", buffer, "-", ";"] : []),
    ...ifListening(write.join(" ; "), pasted ? `${refuse} ; delete-buffer -b ${buffer}` : refuse),
    // An Enter that arrives in the same read as the text can be taken for part of it.
    ...[";", "run-shell", "-d", "0.1", ";"],
    ...ifListening(keys("\n"), refuse),
  ];
}
