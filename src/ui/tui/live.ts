import type { Key } from "node:readline";
import { CrewError, explain } from "../../domain/errors.ts";
import type { Crew } from "../../engine/crew.ts";
import { type CrewView, type RunView, withDetails } from "../../app/view.ts";
import { oneLine } from "../../os/text.ts";
import { attachCommand } from "../cli/commands/attach.ts";
import type { Display, DisplayOptions } from "../cli/watch/display.ts";
import { runInForeground } from "../terminal/foreground.ts";
import { frame } from "./frame.ts";
import { keyReader, type Request } from "./keys.ts";
import { type Scene, setView } from "./scene.ts";
import { Screen } from "./screen.ts";
import { carryOut } from "./steer.ts";

const TICK_MS = 1000;
const DETAILS_EVERY_MS = 3000;
const OUTCOME_MS = 8000;
const MAX_EVENTS = 200;

/** The full-screen view. It opens with the first view, so that a failure to start is printed as any other. */
export class LiveDisplay implements Display {
  private readonly quit: () => void;
  private readonly screen = new Screen(this.onKey.bind(this), this.drawSoon.bind(this));
  private readonly readKey = keyReader();
  private state: { scene: Scene; crew: Crew } | undefined;
  private details = new Map<string, Pick<RunView, "deniedHosts" | "overlaps">>();
  private detailsDueAt = 0;
  private drawing = false;
  private readingEvents = false;
  private newestEvent: number | undefined;
  private closed = false;

  constructor({ quit }: DisplayOptions) {
    this.quit = quit;
  }

  /** Nearly all of the log turns up among the events. A warning that does not is shown by itself. */
  readonly print: Display["print"] = (level, line) => {
    if (level === "info") return;
    setTimeout(() => {
      const text = oneLine(line);
      if (!this.state?.scene.events.some(({ summary }) => text.endsWith(oneLine(summary)))) this.report(text, true);
    }, 2 * TICK_MS).unref();
  };

  show(view: CrewView, crew: Crew): void {
    if (this.closed) return;
    if (this.state === undefined) {
      this.screen.open();
      setInterval(() => this.tick(), TICK_MS).unref();
    }
    const blank = { selected: undefined, prompt: undefined, outcome: undefined };
    const scene = this.state?.scene ?? { view: { ...view, runs: [] }, events: [], page: "runs", scroll: 0, ...blank };
    this.state = { scene, crew };
    this.update(scene, view);
    this.tick();
  }

  close(): void {
    this.closed = true;
    this.screen.close();
  }

  private update(scene: Scene, view: CrewView): void {
    setView(scene, { ...view, runs: view.runs.map((run) => ({ ...run, ...this.details.get(run.run) })) });
    this.drawSoon();
  }

  private tick(): void {
    if (this.state === undefined || !this.screen.isOpen) return;
    const { scene, crew } = this.state;
    const report = (error: unknown): void => this.report(explain(error), true);
    this.readEvents(scene, crew).catch(report);
    this.readDetails(scene, crew).catch(report);
    this.drawSoon();
  }

  private async readEvents(scene: Scene, crew: Crew): Promise<void> {
    if (this.readingEvents) return;
    this.readingEvents = true;
    try {
      const [newest] = await crew.journal.recent(1);
      if (newest?.sequence === this.newestEvent) return;
      this.newestEvent = newest?.sequence;
      scene.events = await crew.journal.recent(MAX_EVENTS);
      this.drawSoon();
    } finally {
      this.readingEvents = false;
    }
  }

  private async readDetails(scene: Scene, crew: Crew): Promise<void> {
    if (performance.now() < this.detailsDueAt) return;
    this.detailsDueAt = Number.POSITIVE_INFINITY;
    try {
      const { runs } = await withDetails(crew, scene.view);
      this.details = new Map(runs.map(({ run, deniedHosts, overlaps }) => [run, { deniedHosts, overlaps }]));
      this.update(scene, scene.view);
    } finally {
      this.detailsDueAt = performance.now() + DETAILS_EVERY_MS;
    }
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
    if (request.kind !== "attach") return this.report(await carryOut(crew, request));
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
      this.tick();
    }
  }
}
