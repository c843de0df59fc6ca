import type { GitConfig } from "../domain/config.ts";
import { badInput, CrewError } from "../domain/errors.ts";
import type { Host } from "../domain/host.ts";
import type { Base } from "../domain/worktree.ts";
import { describeFailure } from "../os/exec.ts";
import { answers, gitScript, outputOf } from "./script.ts";
import { DETECTED_BY_CONTENT, DETECTED_BY_NAME, detectSettings } from "./settings/detect.ts";
import { withMembers } from "./settings/members.ts";
import { findTemplate, TEMPLATE_FILES, TEMPLATE_PLACES } from "./settings/template.ts";
import fetchScript from "./sh/fetch-base.sh";

export const REPOSITORY_FILE = ".crew.yaml";
export const MISNAMED_FILE = ".crew.yml";
const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;

interface FetchedTip {
  commit: string;
  branch: string;
  /** The top-level files that say how to work in the repository. Those known by name alone are empty. */
  files: Map<string, string>;
}

export async function fetchTip(host: Host, git: GitConfig, clone: string): Promise<FetchedTip> {
  const { remote, defaultBranch, fetchTimeoutSeconds } = git;
  const contents = [REPOSITORY_FILE, ...DETECTED_BY_CONTENT, ...TEMPLATE_FILES];
  const boundary = `crew-${Math.random().toString(36).slice(2)}:`;
  const variables = {
    clone,
    remote,
    wanted: defaultBranch === undefined ? "HEAD" : `refs/heads/${defaultBranch}`,
    described: defaultBranch === undefined ? "default branch" : `branch ${defaultBranch}`,
    contents: contents.join(" "),
    max_bytes: MAX_OUTPUT_BYTES,
    boundary,
  };
  const command = gitScript(
    fetchScript,
    variables,
    MISNAMED_FILE,
    ...contents,
    ...DETECTED_BY_NAME,
    ...TEMPLATE_PLACES,
  );
  const result = await host.exec(command, { timeoutMs: fetchTimeoutSeconds * 1000 });
  const failure = `Could not fetch ${remote} in ${clone}`;
  if (result.exitCode !== 0 && answers(result.stdout, "refused").length === 0) {
    throw new CrewError(`${failure}: ${describeFailure(result)}`, {
      kind: "unavailable",
      remedy: result.timedOut
        ? `Check the network, or raise git.fetchTimeoutSeconds (now ${fetchTimeoutSeconds}).`
        : `Check that "git fetch ${remote}" works there without asking for anything.`,
    });
  }
  const [report = "", ...blobs] = outputOf(result, failure).split(boundary);
  const [commit = "", branch = ""] = answers(report, "base")[0]?.split(" ") ?? [];
  const files = new Map(answers(report, "file").map((name) => [name, ""]));
  for (const blob of blobs) {
    const nameEnd = blob.indexOf("\n");
    files.set(blob.slice(0, nameEnd), blob.slice(nameEnd + 1, -1));
  }
  return { commit, branch, files };
}

export async function fetchBase(host: Host, git: GitConfig, clone: string): Promise<Base> {
  const { commit, branch, files } = await fetchTip(host, git, clone);
  const base = {
    remote: git.remote,
    branch,
    commit,
    settings: { ...detectSettings(await withMembers(host, clone, commit, files)), template: findTemplate(files) },
  };
  const where = `on ${git.remote}/${branch} of ${clone}`;
  const text = files.get(REPOSITORY_FILE);
  if (text === undefined) {
    if (!files.has(MISNAMED_FILE)) return base;
    throw badInput(`crew does not read ${MISNAMED_FILE} ${where}`, `Rename it to ${REPOSITORY_FILE} and push.`);
  }
  const { parseRepositoryFile } = await import("./settings/repository-file.ts");
  const {
    install = base.settings.install,
    copy = [],
    services,
    gates = base.settings.gates,
    pullRequest,
  } = await parseRepositoryFile(text, `${REPOSITORY_FILE} ${where}`);
  return { ...base, settings: { ...base.settings, install: install || undefined, copy, gates, services, pullRequest } };
}
