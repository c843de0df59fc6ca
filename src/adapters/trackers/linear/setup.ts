import { badInput } from "../../../domain/errors.ts";
import type { TrackerSetup } from "../../../domain/tracker-kind.ts";
import { readViewer } from "./account.ts";
import { check } from "./checks.ts";
import { LinearClient } from "./client.ts";
import { interview } from "./init/interview.ts";
import { findApiKey } from "./key.ts";
import { ensureLabels, missingLabels } from "./labels.ts";
import { KEY_VARIABLE, type LinearConfig } from "./options.ts";
import { readProject } from "./project.ts";

export const linearSetup: TrackerSetup<LinearConfig> = {
  interview,
  check,
  fixes: async ({ options, env }, models) => {
    const client = new LinearClient(options, env);
    const { teams } = await readProject(client, options);
    const labels = await missingLabels(client, await models(), teams);
    const action = `create the Linear labels ${labels.join(", ")}`;
    return labels.length > 0 ? [{ action, apply: () => ensureLabels(client, labels, teams) }] : [];
  },
  whoami: async ({ options, env }) => {
    const account = await readViewer(new LinearClient(options, env));
    const who = ["Linear", `${account.name} <${account.email}> in ${account.workspace}`];
    return { account, rows: [who, ["Key from", account.keySource]] };
  },
  requireLogin: ({ options: { apiKeyFile }, env }, howToSave) => {
    if (apiKeyFile === undefined && !env[KEY_VARIABLE] && process.env[KEY_VARIABLE]) {
      throw badInput(
        "The Linear key is only in this shell's environment, which a service does not get",
        `${howToSave} Or put it in a 0600 file and name that in linear.apiKeyFile.`,
      );
    }
    findApiKey(apiKeyFile, env);
  },
};
