import type { FileWrite } from "../domain/host.ts";
import type { Site } from "../domain/site.ts";
import { execOrThrow } from "../os/exec.ts";
import { GIVE_WAY } from "../os/priority.ts";
import { endProcesses } from "../os/processes.ts";
import { shellCommand } from "../os/shell.ts";
import { decodeText } from "../os/text.ts";
import { detached, type JobFiles, type JobStep, jobFiles, jobScript, stepEnding } from "./script.ts";
import { type Confinement, confine, grantNetwork, processToken, requireReady, type Workspace } from "./workspace.ts";

const ERROR_TAIL_BYTES = 2000;
const NOTES_BYTES = 100_000;
const GRACE_MS = 60_000;

/** One command of a job. It runs in the workspace's sandbox, unless it is crew's own and `onHost`. */
export interface Step extends JobStep {
  confinement?: Confinement;
  onHost?: boolean;
  /** What it needs on the host first. */
  files?: FileWrite[];
  directories?: string[];
}

export interface StepResult {
  exitCode: number;
  /** How it ended, such as "exit code 1". */
  words: string;
  /** The last `limit` bytes. */
  output(limit: number): Promise<string>;
  errors(): Promise<string>;
}

/** Gives undefined for a step that never ran. */
export type Results = (step: number) => StepResult | undefined;

/** A job's own mark, so that ending an agent does not end a job and pass that off as a failed gate. */
export function jobToken(site: Site, owner: string, id: number): string {
  return `${processToken(site, owner)}-job-${id}`;
}

/** Steps that run in order, by themselves, in a workspace's sandbox. All that it takes to find them again is the id. */
export class SandboxJob {
  readonly workspace: Workspace;
  private readonly name: string;
  private readonly token: string;
  private readonly files: JobFiles;

  constructor(workspace: Workspace, id: number, files = jobFiles(workspace.site.host, workspace.owner.run, id)) {
    this.workspace = workspace;
    this.name = `${workspace.owner.run}-job-${id}`;
    this.token = jobToken(workspace.site, workspace.owner.run, id);
    this.files = files;
  }

  /** It outlives crew. */
  async start(steps: readonly Step[]): Promise<void> {
    await this.write(steps);
    await execOrThrow(this.workspace.site.host, detached(this.files.script, this.token), "Could not start the job");
  }

  /** Waits for it. With `idle`, it gets only what nothing else on the machine wants. */
  async run(
    steps: readonly Step[],
    { idle = false, stop }: { idle?: boolean; stop?: AbortSignal } = {},
  ): Promise<Results> {
    await this.write(steps);
    stop?.throwIfAborted();
    const end = (): Promise<void> => this.end().catch(() => {});
    stop?.addEventListener("abort", end);
    const script = `${idle ? `${GIVE_WAY}\ngive_way $$; ` : ""}exec /bin/sh "$1"`;
    const timeoutMs = steps.reduce((sum, { limitSeconds }) => sum + limitSeconds * 1000, GRACE_MS);
    try {
      const command = { ...shellCommand(script, this.files.script), env: { CREW_RUN: this.token } };
      await this.workspace.site.host.exec(command, { timeoutMs: Math.min(timeoutMs, 2 ** 31 - 1) });
    } finally {
      stop?.removeEventListener("abort", end);
      await this.end();
    }
    return this.results();
  }

  end(): Promise<void> {
    return endProcesses(this.workspace.site.host, this.token);
  }

  async results(): Promise<Results> {
    const { files, workspace } = this;
    const tail = async (path: string, limit: number): Promise<string> =>
      decodeText((await workspace.site.host.read(path, { offset: -limit, limit }))?.content ?? new Uint8Array());
    const notes = await tail(files.notes, NOTES_BYTES);
    return (step) => {
      const ending = stepEnding(notes, step);
      const errors = (): Promise<string> => tail(files.errors(step), ERROR_TAIL_BYTES);
      return ending && { ...ending, errors, output: (limit) => tail(files.output(step), limit) };
    };
  }

  async removeFiles(): Promise<void> {
    const { script, notes, step, output } = this.files;
    const remove = 'rm -f "$1" "$2" "${3%-0}"-* "${4%-0.out}"-*';
    await this.workspace.site.host.exec(shellCommand(remove, script, notes, step(0), output(0)));
  }

  private async write(steps: readonly Step[]): Promise<void> {
    const { workspace, token } = this;
    const { site, home } = workspace;
    await requireReady(site);
    const grant = await grantNetwork(workspace);
    // The run's dev servers stay with the developer agent's sandbox.
    const network = grant && site.sandbox.canMount ? { ...grant, ports: undefined } : grant;
    const prepared = steps.map((step) => {
      const { command, files } = step.onHost
        ? { command: step.command, files: [] }
        : confine(workspace, step.command, { ...step.confinement, network, token });
      return { ...step, command, files: [...(step.files ?? []), ...files] };
    });
    const directories = [home ?? workspace.control, ...steps.flatMap((step) => step.directories ?? [])];
    await site.host.write([
      ...prepared.flatMap(({ files }) => files),
      { path: this.files.notes, content: "" },
      ...jobScript(site.host, this.files, directories, prepared, site.keepAwake?.(this.name)),
    ]);
  }
}
