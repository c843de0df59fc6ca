import type { Host } from "../domain/host.ts";
import { RESCUE_REFS } from "./layout.ts";
import { cloneLine, LONG_TIMEOUT_MS, outputOf } from "./script.ts";

/** Reads the commits of one clone, on any host. It never looks at a worktree. */
export class History {
  private readonly host: Host;
  readonly clone: string;

  constructor(host: Host, clone: string) {
    this.host = host;
    this.clone = clone;
  }

  /** The lines that git prints. */
  async git(args: readonly string[], input?: readonly string[]): Promise<string[]> {
    const script = cloneLine(this.clone, 'at_clone --no-replace-objects "$@"', ...args);
    const result = await this.host.exec(script, {
      input: input && `${input.join("\n")}\n`,
      timeoutMs: LONG_TIMEOUT_MS,
    });
    return outputOf(result, `git ${args[0]} failed in ${this.clone}`).split("\n").filter(Boolean);
  }

  /** The commits that lead to `tip` and to none of `others`, children first. Others that are missing are passed over. */
  only(tip: string, others: readonly (string | undefined)[]): Promise<string[]> {
    const excluded = others.flatMap((other) => (other ? `^${other}` : []));
    return this.git(["rev-list", "--topo-order", tip, "--ignore-missing", "--stdin", "--"], excluded);
  }

  async contains(tip: string, commit: string): Promise<boolean> {
    return (await this.only(commit, [tip])).length === 0;
  }

  async subjects(commits: readonly string[]): Promise<Map<string, string>> {
    const lines = await this.git(
      ["log", "--no-walk=unsorted", "--no-show-signature", "--format=%H %s", "--stdin"],
      commits,
    );
    return new Map(lines.map((line) => [line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1, 200)]));
  }

  /** Puts the commit with the run's saved work, and gives its ref. */
  async keep(run: string, commit: string): Promise<string> {
    const ref = `${RESCUE_REFS}/${run}/commits-${commit.slice(0, 12)}`;
    await this.git(["update-ref", ref, commit]);
    return ref;
  }
}
