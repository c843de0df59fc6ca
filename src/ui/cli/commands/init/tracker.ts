import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createMissingLabels } from "../../../../adapters/trackers/linear/account.ts";
import { missingLabels } from "../../../../app/doctor/tracker.ts";
import { linearSection } from "../../../../config/sections/tracker.ts";
import { CrewError } from "../../../../domain/errors.ts";
import { AGENT_LABEL_PREFIX } from "../../../../domain/ticket.ts";
import { listIfPresent, readIfPresent, replaceFile } from "../../../../os/files.ts";
import type { AgentAnswers } from "./agents.ts";
import { type ConfigAnswers, withTilde } from "./config-text.ts";
import { choose, type Dialogue } from "./dialogue.ts";
import { type Login, logIn } from "./linear-key.ts";
import { askProject, askStatuses } from "./linear-project.ts";
import type { InitOptions } from "./options.ts";
import { folderNamed } from "./repositories.ts";
import { backUp, confirmReplacing, type Step } from "./steps.ts";

const SAMPLE = "SAMPLE-1";

export interface TrackerAnswers {
  config: ConfigAnswers["tracker"];
  /** Asks what can be asked only once the agents and repositories are known. */
  finish(agents: AgentAnswers, repository: string): Promise<{ files: Step[]; afterwards: Step[]; advice: string[] }>;
}

/** In the backlog, so that it starts only when it is asked for by name. */
function sampleTicket(agent: string, repository: string): string {
  return `---
status: backlog # todo lets a watching crew start it
labels: [${AGENT_LABEL_PREFIX}${agent}]
---
# Say in the README how to run the tests

In ${repository}, check that the README says how to run the tests. Add or correct that, and change nothing else.
`;
}

async function askMarkdown(dialogue: Dialogue, options: InitOptions): Promise<TrackerAnswers> {
  const question = { message: "Which folder holds the tickets?", flag: "--tickets <path>", proposal: "~/tickets" };
  const directory = folderNamed(options.tickets ?? (await dialogue.text(question)));
  const path = join(directory, `${SAMPLE}.md`);
  return {
    config: { directory },
    async finish({ agent }, repository): ReturnType<TrackerAnswers["finish"]> {
      const advice = [
        `A file in ${withTilde(directory)} starts when it has "labels: [${AGENT_LABEL_PREFIX}${agent}]" and names ${repository}.`,
      ];
      if (listIfPresent(directory).some((name) => /\.(md|markdown)$/i.test(name)))
        return { files: [], afterwards: [], advice };
      const apply = (): void => {
        mkdirSync(directory, { recursive: true });
        writeFileSync(path, sampleTicket(agent, repository), { flag: "wx" });
      };
      const step = { action: `write the sample ticket ${withTilde(path)}`, apply };
      return {
        files: [step],
        afterwards: [],
        advice: [`The sample ticket waits until you run \`crew run --ticket ${SAMPLE}\`.`, ...advice],
      };
    },
  };
}

async function keySteps(dialogue: Dialogue, options: InitOptions, { keyFile, keyToStore }: Login): Promise<Step[]> {
  if (keyFile === undefined || keyToStore === undefined) return [];
  const differs = existsSync(keyFile) && readIfPresent(keyFile)?.trim() !== keyToStore;
  if (differs) await confirmReplacing(dialogue, options, keyFile);
  const apply = (): void => replaceFile(keyFile, `${keyToStore}\n`, { durable: true });
  return [
    ...(differs ? [backUp(keyFile)] : []),
    { action: `store the key in ${withTilde(keyFile)}, which only you can read`, apply },
  ];
}

/** The config's own rule and default, before any key is sent. */
function checkedApiUrl(apiUrl: string | undefined): string {
  const { data, error } = linearSection({ directory: "/", home: "/" }).safeParse({
    projectSlug: "0".repeat(12),
    apiUrl,
  });
  if (data) return data.apiUrl;
  throw new CrewError(`--api-url ${error.issues[0]?.message}`, {
    kind: "input",
    remedy: "Leave it out to use Linear's own.",
  });
}

async function askLinear(dialogue: Dialogue, options: InitOptions): Promise<TrackerAnswers> {
  const { apiUrl } = options;
  const login = await logIn(dialogue, options, checkedApiUrl(apiUrl));
  const files = await keySteps(dialogue, options, login);
  const project = await askProject(dialogue, options, login.account);
  const statuses = await askStatuses(dialogue, options, project.teams);
  return {
    config: { projectSlug: project.slug, statuses, apiKeyFile: login.keyFile, apiUrl },
    async finish({ agent, models }, repository): ReturnType<TrackerAnswers["finish"]> {
      const missing = await missingLabels(login.account, models);
      const labels = `the labels ${missing.join(", ")} in Linear`;
      const question = { message: `Create ${labels}?`, flag: "--labels or --no-labels", proposal: true };
      const wanted = missing.length > 0 && (options.labels ?? (await dialogue.confirm(question)));
      const step = { action: `create ${labels}`, apply: () => createMissingLabels(login.account, missing) };
      const advice = `A ticket in ${project.name} starts when it is in ${statuses.todo}, has the label ${AGENT_LABEL_PREFIX}${agent} and names ${repository}.`;
      return { files, afterwards: wanted ? [step] : [], advice: [advice] };
    },
  };
}

export async function askTracker(dialogue: Dialogue, options: InitOptions): Promise<TrackerAnswers> {
  const forLinear = (
    ["keyFile", "keyStdin", "storeKey", "apiUrl", "project", "todo", "inProgress", "inReview", "done"] as const
  ).some((option) => options[option] !== undefined);
  const implied = [options.tracker, forLinear && "linear", options.tickets !== undefined && "markdown"];
  const [given, other] = new Set(implied.filter((kind) => typeof kind === "string"));
  if (other !== undefined) {
    throw new CrewError("The flags ask for both Linear and Markdown tickets", {
      kind: "input",
      remedy: "Keep the flags of one.",
    });
  }
  const kind = await choose(
    dialogue,
    given,
    { message: "Where are your tickets?", flag: "--tracker <kind>", proposal: "linear" },
    [
      { value: "linear", label: "Linear" },
      { value: "markdown", label: "Markdown files", hint: "needs no account" },
    ],
  );
  return kind === "linear" ? askLinear(dialogue, options) : askMarkdown(dialogue, options);
}
