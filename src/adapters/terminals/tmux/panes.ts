import type { Host } from "../../../domain/host.ts";
import { isServerGone, tmux, tmuxFailure, word } from "./client.ts";

/** The window option that holds the run's mark. */
export const WINDOW_MARK = "@crew-run";
/** The window option that lists the panes it was made with: the run's own, and any that the user's hooks added. */
export const FIRST_PANES = "@crew-panes";

// The run's pane is known by its command, which is there from its first instant and which no split inherits.
export const MARKED_COMMAND = "/usr/bin/env CREW_TERMINAL=";
const FIELDS = [
  "pane_id",
  "window_id",
  "window_activity",
  WINDOW_MARK,
  FIRST_PANES,
  "pane_start_command",
  "pane_title",
];
const PANE_FORMAT = FIELDS.map((field) => `#{${field}}`).join("\t");
const GENERATION_FORMAT = "tmux:#{pid}-#{start_time}";
// list-panes fails on a server that has no session.
const LIST_PANES = `list-panes -a -F ${word(PANE_FORMAT)}`;
const ANY_SESSION = "#{S:1}";

export const SURVEY_COMMANDS = `display-message -p '${GENERATION_FORMAT}'\nif-shell -F '${ANY_SESSION}' { ${LIST_PANES} }`;

export interface Pane {
  id: string;
  window: string;
  activeAt: number;
  title: string;
  /** Empty unless crew made the window. */
  windowMark: string;
  cameWithWindow: boolean;
  /** Set on a run's own pane, as is the stamp of the `open` that started its script. */
  mark: string | undefined;
  stamp: string | undefined;
}

export interface Survey {
  generation: string | undefined;
  panes: Pane[];
}

/** Given as several words, a command is executed directly, not through `default-shell`. */
export function paneCommand(mark: string, stamp: string, script: string): string {
  return `${MARKED_COMMAND}${mark}@${stamp} /bin/sh ${word(script)}`;
}

/** A format that is true when any session has this run's pane. */
export function hasPane(mark: string): string {
  return `#{S:#{W:#{P:#{?#{m:${MARKED_COMMAND}${mark}@*,#{pane_start_command}},1,}}}}`;
}

function parsePane(line: string): Pane {
  const [id = "", window = "", activity, windowMark = "", firstPanes = "", command = "", title = ""] = line.split("\t");
  const [mark, stamp] = command.startsWith(MARKED_COMMAND) ? command.slice(MARKED_COMMAND.length).split(/[@ ]/) : [];
  const cameWithWindow = firstPanes.split(" ").includes(id);
  return { id, window, activeAt: Number(activity) * 1000, title, windowMark, cameWithWindow, mark, stamp };
}

/** The user's hooks may print lines of their own. */
export function parseSurvey(stdout: string): Survey {
  const lines = stdout.split("\n");
  return {
    generation: lines.find((line) => /^tmux:\d+-\d+$/.test(line)),
    panes: lines.filter((line) => /^%\d+\t@\d+\t/.test(line)).map(parsePane),
  };
}

export async function survey(host: Host): Promise<Survey> {
  const args = ["display-message", "-p", GENERATION_FORMAT, ";", "if-shell", "-F", ANY_SESSION, LIST_PANES];
  const result = await tmux(host, args);
  if (isServerGone(result)) return { generation: undefined, panes: [] };
  const found = parseSurvey(result.stdout);
  if (result.exitCode !== 0 || found.generation === undefined) throw tmuxFailure("list its windows", result);
  return found;
}
