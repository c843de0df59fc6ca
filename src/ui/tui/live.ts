import type { Key } from "node:readline";
import { attachCommand } from "../../app/attach.ts";
import type { RunCommand } from "../../app/commands/command.ts";
import { execute } from "../../app/commands/execute.ts";
import type { Crew } from "../../app/crew.ts";
import type { Display, Live } from "../../app/watch/display.ts";
import { CrewError, explain } from "../../domain/errors.ts";
import { oneLine } from "../../os/text.ts";
import { runInForeground } from "../terminal/foreground.ts";
import { frame } from "./frame.ts";
import { keyReader, type Request } from "./keys.ts";
import { type Scene, setView } from "./scene.ts";
import { Screen } from "./screen.ts";

const TICK_MS = 1000;
const PATIENCE_MS = 1000;
const OUTCOME_MS = 8000;
const MAX_EVENTS = 200;

/** The full-screen view. It opens with the first view, so that a failure to start is printed as any other. */
export class TerminalView implements Display {
  readonly detailsEveryMs = TICK_MS;
  private readonly quit: () => void;
  private readonly screen = new Screen(this.onKey.bind(this), this.drawSoon.bind(this));
  private readonly readKey = keyReader();
  private state: { scene: Scene; crew: Crew } | undefined;
  private drawing = false;
  private journalled = 0;
  private closed = false;

  constructor(quit: () => void) {
    this.quit = quit;
  }

  /** Nearly all of the log turns up among the events. A warning that does not is shown by itself. */
  readonly print: Display["print"] = (level, line) => {
    if (level === "info") return;
    setTimeout(() => {
      const text = oneLine(line);
      if (!this.state?.scene.events.some(({ summary }) => text.endsWith(oneLine(summary)))) this.report(text, true);
    }, 3 * TICK_MS).unref();
  };

  show({ view, crew, journalled }: Live): void {
    if (this.closed) return;
    if (this.state === undefined) {
      this.screen.open();
      setInterval(() => this.drawSoon(), TICK_MS).unref();
    }
    const scene = this.state?.scene ?? { view: { ...view, runs: [] }, events: [], page: "runs", scroll: 0 };
    this.state = { scene, crew };
    setView(scene, view);
    this.drawSoon();
    if (journalled === this.journalled) return;
    this.journalled = journalled;
    this.readEvents(scene, crew).catch((error: unknown) => this.report(explain(error), true));
  }

  close(): void {
    this.closed = true;
    this.screen.close();
  }

  private async readEvents(scene: Scene, crew: Crew): Promise<void> {
    scene.events = await crew.journal.recent(MAX_EVENTS);
    this.drawSoon();
  }

  /** A paste is thousands of keys, and needs one frame. */
  private drawSoon(): void {
    if (this.drawing) return;
    this.drawing = true;
    setImmediate(() => {
      this.drawing = false;
      if (this.state && this.screen.isOpen) this.screen.draw(frame(this.state.scene, this.screen.size));
    });
  }

  private report(text: string, failed = false): void {
    if (this.state === undefined) return;
    const { scene } = this.state;
    const outcome = { text, failed };
    scene.outcome = outcome;
    setTimeout(() => {
      if (scene.outcome === outcome) scene.outcome = undefined;
    }, OUTCOME_MS).unref();
    this.drawSoon();
  }

  private onKey(key: Key): void {
    if (this.state === undefined) return;
    const { scene, crew } = this.state;
    const request = this.readKey(scene, key);
    this.drawSoon();
    if (request === undefined) return;
    this.grant(request, crew).catch((error: unknown) => {
      // What was typed is not lost.
      if ("text" in request) scene.prompt ??= request;
      this.report(explain(error), true);
    });
  }

  private async grant(request: Request, crew: Crew): Promise<void> {
    if (request.kind === "quit") return this.quit();
    // As the terminal would, were it not passing every key on. The call returns once the job is continued.
    if (request.kind === "suspend") return this.stepAside(() => void process.kill(0, "SIGTSTP"));
    if (request.kind !== "attach") {
      const { kind: action, run, ...given } = request;
      const actor = { via: "terminal view", name: crew.machine } as const;
      const order = { action, ticket: run.run, ...given } as RunCommand;
      const { reason, failed } = await execute(crew, order, { actor, patienceMs: PATIENCE_MS });
      return this.report(reason.message, failed);
    }
    const command = await attachCommand(crew, request.run.run);
    await this.stepAside(async () => {
      const exitCode = await runInForeground(command);
      if (exitCode !== 0) throw new CrewError(`\`crew attach ${request.run.ticket}\` ended with exit code ${exitCode}`);
    });
  }

  private async stepAside(work: () => void | Promise<void>): Promise<void> {
    if (!this.screen.isOpen) return;
    this.screen.close();
    try {
      await work();
    } finally {
      if (!this.closed) this.screen.open();
      this.drawSoon();
    }
  }
}
