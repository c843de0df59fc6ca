import { quoted, withTilde } from "../../os/setup-files.ts";
import type { AgentAnswers } from "./agents.ts";

type ConfigAnswers = AgentAnswers & { tracker: string[]; projectDir: string; repositories: string[] };

/** Values never go into a comment, where nothing could quote them. */
export function configText({ tracker, projectDir, repositories, agent, commands, reviewer }: ConfigAnswers): string {
  const definitions = Object.entries(commands).map(([model, cmd]) => `${model}: { cmd: ${quoted(cmd)} }`);
  const lines = [
    ...tracker,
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
