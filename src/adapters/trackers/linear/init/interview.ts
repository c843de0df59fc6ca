import type { Dialogue } from "../../../../domain/dialogue.ts";
import { badInput } from "../../../../domain/errors.ts";
import { AGENT_LABEL_PREFIX } from "../../../../domain/ticket.ts";
import type { TrackerAnswers } from "../../../../domain/tracker-kind.ts";
import { quoted, withTilde } from "../../../../os/setup-files.ts";
import { ensureLabels, missingLabels } from "../labels.ts";
import { apiUrl } from "../options.ts";
import { type KeyFlags, keySteps, logIn } from "./key.ts";
import { askProject, askStatuses, type StatusNames } from "./project.ts";

type Flags = KeyFlags & StatusNames & { apiUrl?: string; project?: string; labels?: boolean };

export async function interview(dialogue: Dialogue, flags: Flags): Promise<TrackerAnswers> {
  // The config's own rule and default, before any key is sent.
  const { data: url, error } = apiUrl.safeParse(flags.apiUrl);
  if (error) {
    const remedy = "Leave it out to use Linear's own.";
    throw badInput(`--api-url ${error.issues[0]?.message}`, remedy);
  }
  const login = await logIn(dialogue, flags, url);
  const files = await keySteps(dialogue, flags, login);
  const project = await askProject(dialogue, login.account, flags.project);
  const statuses = await askStatuses(dialogue, flags, project.teams);
  const names = Object.entries(statuses).map(([key, name]) => `${key}: ${quoted(name)}`);
  return {
    configLines: [
      "// A ticket starts when it is in this project, in the todo status, with an agent-* label.",
      "linear: {",
      `  projectSlug: ${quoted(project.slug)},`,
      `  statuses: { ${names.join(", ")} },`,
      login.keyFile === undefined
        ? "  // The key comes from LINEAR_API_KEY. A service needs apiKeyFile instead."
        : `  apiKeyFile: ${quoted(withTilde(login.keyFile))},`,
      ...(flags.apiUrl === undefined ? [] : [`  apiUrl: ${quoted(flags.apiUrl)},`]),
      "},",
    ],
    finish: async ({ agent, models, repository }) => {
      const missing = await missingLabels(login.account, models, project.teams);
      const labels = `the labels ${missing.join(", ")} in Linear`;
      const question = { message: `Create ${labels}?`, flag: "--labels or --no-labels", proposal: true };
      const wanted = missing.length > 0 && (flags.labels ?? (await dialogue.confirm(question)));
      const step = { action: `create ${labels}`, apply: () => ensureLabels(login.account, missing, project.teams) };
      const advice = `A ticket in ${project.name} starts when it is in ${statuses.todo}, has the label ${AGENT_LABEL_PREFIX}${agent} and names ${repository}.`;
      return { files, afterwards: wanted ? [step] : [], advice: [advice] };
    },
  };
}
