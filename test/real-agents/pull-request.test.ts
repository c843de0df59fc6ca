import { expect, test } from "vitest";
import { serveOnGithub } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { useRealAgents } from "./support.ts";

test("Claude Code is given the template and the team's comments, never an outsider's, and its reply is posted", {
  timeout: 200_000,
}, async () => {
  const rig = await useRig({ files: { ".github/pull_request_template.md": "## TEMPLATE-HEADING\n" } });
  const model = await useRealAgents(rig.machine);
  const github = await serveOnGithub(rig);
  const filled = "<pull-request>\n## Filled in\n- [x] Have you added tests?\n</pull-request>\nIt is there.";
  const id = rig.addTicket({ labels: ["agent-claude"], description: `In acme/shop. @@commit @@say<<${filled}>>` });
  rig.watch();
  await expect.poll(() => rig.state(id), { timeout: 90_000 }).toBe("in-review");
  const [pr] = github.pullRequests;
  expect(pr.body).toContain("\n\n## Filled in\n- [x] Have you added tests?\n\n## Checks");

  const outsider = { body: "OUTSIDER", author: "mallory", association: "CONTRIBUTOR" };
  github.addComment(pr, outsider);
  github.addReview(pr, { ...outsider, state: "COMMENTED" });
  github.addThread(pr, outsider);
  github.addComment(pr, { body: "SOLO-COMMENT @@say<<REPLY 1: Which name would you like?>>", author: "operator" });
  await expect.poll(() => pr.comments[2]?.body, { timeout: 90_000 }).toMatch(/:\n\nWhich name would you like\?\n/);

  const sent = JSON.stringify(model.requests);
  expect(sent).toMatch(/TEMPLATE-HEADING.*SOLO-COMMENT/);
  expect(sent).not.toContain("OUTSIDER");
});
