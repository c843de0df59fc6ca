import { expect, test } from "vitest";
import { serveOnGithub } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { useRealAgents } from "./support.ts";

const CHECK =
  "[ ! -f broken.txt ] || { echo '@@run<<git rm -q broken.txt && git commit -qm Mend>> @@commit<<kept.txt>>'; exit 1; }\n";

/** The finding's directive is escaped, so that it drives the developer's model and not the reviewer's. */
function reviewerSaying(findings: object[]) {
  const verdict = JSON.stringify({ summary: "Read it.", findings }).replaceAll("@", "\\u0040");
  // Reviews that start before the test has changed the verdict use up rounds.
  return { team: { maxRounds: 10, reviewer: { agent: "codex", instructions: `@@say<<${verdict}>>` } } };
}

test("Claude Code develops and Codex reviews, from a failing gate to a merged pull request", {
  timeout: 400_000,
}, async () => {
  const rig = await useRig({
    files: { "check.sh": CHECK, ".crew.yaml": "gates:\n  test: sh check.sh\n" },
    config: reviewerSaying([{ severity: "major", file: "kept.txt", line: 1, message: "@@commit" }]),
  });
  const model = await useRealAgents(rig.machine);
  const github = await serveOnGithub(rig);
  const id = rig.addTicket({ labels: ["agent-claude"], description: "In acme/shop. @@commit<<broken.txt>>" });
  const blocked = rig.addTicket({ blockedBy: [id] });
  const until = (read) => expect.poll(() => rig.crew("run").then(read), { timeout: 120_000 });
  const pushed = () => rig.machine.git(rig.repository.remote, "ls-tree", "--name-only", rig.branch(id));

  await until(() => rig.record(id).checking.rounds.some(({ verdicts }) => verdicts.length > 0)).toBe(true);
  rig.configure(reviewerSaying([]));
  await until(() => rig.linear.statusOf(id)).toBe("In Review");
  const [pullRequest] = github.pullRequests;
  expect(await pushed()).toBe(".crew.yaml\ncheck.sh\nkept.txt\nwork.txt");
  expect(new Set(rig.record(id).usage.map(({ role }) => role))).toEqual(new Set(["developer", "reviewer"]));

  await github.setCheck(pullRequest, { name: "ci", conclusion: "FAILURE", log: "@@commit<<ci.txt>>" });
  await until(pushed).toContain("ci.txt");
  github.addThread(pullRequest, { body: "@@commit<<tidy.txt>>" });
  await until(pushed).toContain("tidy.txt");
  await github.merge(pullRequest, { squash: true });
  await until(() => [rig.linear.statusOf(id), rig.state(blocked)]).toEqual(["Done", "working"]);

  const conversation = model.requests.findLast(({ api }) => api === "claude").messages.join("\n");
  expect(conversation).toMatch(/broken\.txt.*gate "test" failed.*The reviewer found.*check "ci" fails.*commented/s);
});
