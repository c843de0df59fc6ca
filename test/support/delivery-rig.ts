import { commit, type Rig } from "./crew-rig.ts";
import { startFakeGithub } from "./fake-github.ts";

/** Shell text for a plain agent's turn that commits one file and finishes. */
export const turn = (file?: string, content?: string) => `${commit(file, content)}; exit 0`;

/** Shell text for a role that answers with this JSON. */
export const answer = (value: object) => `echo 'Here it is:'; echo '${JSON.stringify(value)}'; exit 0`;

export const NO_FINDINGS = answer({ summary: "Looks right.", findings: [] });

export const finding = (severity: string, message = "Wrong name") =>
  answer({ summary: "One thing.", findings: [{ severity, file: "work.txt", line: 1, message }] });

/** Its gate passes unless work.txt says "broken". */
export const GATED = {
  "README.md": "# shop\n",
  ".crew.yaml": "gates:\n  test: echo checking; ! grep -s broken work.txt\n",
};

export async function serveOnGithub(rig: Rig) {
  const github = await startFakeGithub(rig.machine);
  await github.serve(rig.repository);
  return github;
}

export async function remoteTip({ machine, repository, branch }: Rig, ticket: string) {
  return machine.git(repository.remote, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch(ticket)}`);
}
