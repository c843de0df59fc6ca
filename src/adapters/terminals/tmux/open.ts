import type { ExecResult, Host } from "../../../domain/host.ts";
import { tmuxFailure, tmuxWithServer } from "./client.ts";
import { adoptWindow, createUnlessPresent, HOLD_SERVER, type Opening, removePanes, respawn } from "./commands.ts";
import { type Pane, parseSurvey, SURVEY_COMMANDS } from "./panes.ts";

/** What is left to do once the server has said which panes it has. Nothing, for a new window on most servers. */
function remainingCommands(opening: Opening, panes: Pane[]): string[] {
  const own = panes.find((pane) => pane.mark === opening.mark);
  if (own === undefined) return [];
  const abandoned = removePanes(
    panes.filter((pane) => pane.window !== own.window),
    opening.mark,
  );
  if (own.stamp !== opening.stamp) return [...abandoned, respawn(own, opening)];
  // A hook that renames new windows hides them from the commands that follow.
  return own.windowMark === opening.mark ? abandoned : [...abandoned, adoptWindow(own.id, opening)];
}

/** Gives the generation, or an error, for each opening. One tmux invocation makes all the new windows. */
export async function openAll(host: Host, openings: Opening[]): Promise<(string | Error)[]> {
  const perform = (commands: string[]): Promise<ExecResult> =>
    tmuxWithServer(host, `${[...commands, SURVEY_COMMANDS].join("\n")}\n`);

  const create = [HOLD_SERVER, ...openings.map((opening) => createUnlessPresent(opening, host.home))];
  let result = await perform(create);
  // The server was on its way out as crew connected.
  if (/server exited|lost server/.test(result.stderr)) result = await perform(create);
  const created = parseSurvey(result.stdout).panes;
  const remaining = openings.flatMap((opening) => remainingCommands(opening, created));
  if (remaining.length > 0) result = await perform(remaining);

  // The exit code also reflects the user's hooks and the other openings, so each is judged by its pane.
  const { generation, panes } = parseSurvey(result.stdout);
  return openings.map(({ mark, stamp, label }) => {
    const pane = panes.find((candidate) => candidate.mark === mark);
    const replaced = result.exitCode === 0 || pane?.stamp === stamp;
    return generation !== undefined && pane !== undefined && replaced
      ? generation
      : tmuxFailure(`open a window for ${label.title}`, result);
  });
}
