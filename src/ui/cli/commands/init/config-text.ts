import { homedir } from "node:os";
import type { AgentAnswers } from "./agents.ts";
import type { StatusNames } from "./linear-project.ts";

export interface LinearAnswers {
  projectSlug: string;
  statuses: StatusNames;
  apiKeyFile: string | undefined;
  apiUrl: string | undefined;
}

export interface ConfigAnswers extends Omit<AgentAnswers, "models"> {
  tracker: LinearAnswers | { directory: string };
  projectDir: string;
  repositories: string[];
}

export function withTilde(path: string): string {
  return `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}

/** A JSON string is a TypeScript one. The loader refuses a replacement character that is written out. */
function quoted(text: string): string {
  return JSON.stringify(text).replaceAll("\ufffd", "\\ufffd");
}

function linearLines({ projectSlug, statuses, apiKeyFile, apiUrl }: LinearAnswers): string[] {
  const names = Object.entries(statuses).map(([key, name]) => `${key}: ${quoted(name)}`);
  return [
    "// A ticket starts when it is in this project, in the todo status, with an agent-* label.",
    "linear: {",
    `  projectSlug: ${quoted(projectSlug)},`,
    `  statuses: { ${names.join(", ")} },`,
    apiKeyFile === undefined
      ? "  // The key comes from LINEAR_API_KEY. A service needs apiKeyFile instead."
      : `  apiKeyFile: ${quoted(withTilde(apiKeyFile))},`,
    ...(apiUrl === undefined ? [] : [`  apiUrl: ${quoted(apiUrl)},`]),
    "},",
  ];
}

/** Values never go into a comment, where nothing could quote them. */
export function configText({ tracker, projectDir, repositories, agent, commands, reviewer }: ConfigAnswers): string {
  const definitions = Object.entries(commands).map(([model, cmd]) => `${model}: { cmd: ${quoted(cmd)} }`);
  const lines = [
    ...("directory" in tracker
      ? [
          "// Each Markdown file here is a ticket. It starts when its status is todo and it has an agent-* label.",
          `tickets: { directory: ${quoted(withTilde(tracker.directory))} },`,
        ]
      : linearLines(tracker)),
    "",
    "// Each repository is cloned at <projectDir>/<entry>. `crew repos add` adds one.",
    "workspace: {",
    `  projectDir: ${quoted(withTilde(projectDir))},`,
    "  knownRepositories: [",
    ...repositories.map((name) => `    ${quoted(name)},`),
    "  ],",
    "},",
    "",
    "// The label agent-<name> picks a model; agent-any takes one with quota left, the default first.",
    `models: { default: ${quoted(agent)}${definitions.length > 0 ? `, definitions: { ${definitions.join(", ")} }` : ""} },`,
    "",
    "// A reviewer reads each change, and its findings go back to the agent.",
    reviewer === undefined ? "// team: { reviewer: {} }," : `team: { reviewer: { agent: ${quoted(reviewer)} } },`,
    "",
    '// Finished work becomes a draft pull request. "approve" asks you first; "branch" pushes nothing.',
    '// delivery: "pull-request",',
    "// orchestrator: { maximumInProgress: 4 },",
  ];
  return `// crew's config. \`crew doctor\` checks it, and docs/configuration.md lists every key.
import type { Config } from "groundcrew";

export default {
${lines.map((line) => line && `  ${line}`).join("\n")}
} satisfies Config;
`;
}
