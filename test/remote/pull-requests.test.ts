import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { serveOnGithub } from "../support/delivery-rig.ts";
import { useRemoteRig } from "./rig.ts";

test("a run on a runner gets the repository's template and branch name, and is cleaned up after the merge", async () => {
  const rig = await useRemoteRig("ssh", {
    files: { ".crew.yaml": 'pullRequest:\n  branch: "crew/{{ticket}}"\n', "docs/pull_request_template.md": "## WHY\n" },
  });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket({ labels: ["agent-remote", "agent-scripted"] });
  const fill = `printf '<pull-request>\\n%s\\nBecause.\\n</pull-request>\\n' "$(printf %s "$2" | grep WHY)"`;
  rig.script(id, [`${commit()}; ${fill}; exit 0`]);
  rig.watch();
  await expect.poll(() => rig.state(id), { timeout: 60_000 }).toBe("in-review");
  expect(github.pullRequests).toMatchObject([
    { headRefName: `crew/${id.toLowerCase()}`, body: expect.stringContaining("\n\n## WHY\nBecause.\n\n") },
  ]);
  await github.merge(github.pullRequests[0], { squash: true });
  await expect.poll(() => rig.record(id), { timeout: 60_000 }).toBeUndefined();
  expect(await rig.machine.git(rig.repository.clone, "branch", "--list", "crew/*")).toBe("");
});
