import type { Crew } from "../../../engine/crew.ts";
import type { Pass } from "../../../engine/loop.ts";
import { type CrewView, viewOf } from "../../../engine/view.ts";
import { viewChanges } from "../../../engine/view-changes.ts";
import type { LastQueue } from "../../../store/queue.ts";
import { isWatching } from "../../../store/watcher.ts";
import type { Display } from "./display.ts";

/** Passes come in bursts during a launch, which building a view for each would slow. */
const GATHER_MS = 100;
const LOOK_ELSEWHERE_MS = 2000;

/** Turns passes into views for a display, and builds one only when something has changed. */
export class Feed {
  private readonly display: Display;
  private readonly leading: boolean;
  private readonly hasChanged = viewChanges();
  private latest: { pass: Pass; crew: Crew } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private problem: string | undefined;
  /** What the crew in another process has told this one. */
  private elsewhere: { watching: boolean; queue: LastQueue; digest: string } | undefined;
  private lookedAt = 0;

  constructor(display: Display, leading: boolean) {
    this.display = display;
    this.leading = leading;
  }

  onPass(pass: Pass, crew: Crew): void {
    this.latest = { pass, crew };
    if (this.hasChanged(pass)) this.showSoon();
    if (this.leading || Math.abs(pass.world.now - this.lookedAt) < LOOK_ELSEWHERE_MS) return;
    this.lookedAt = pass.world.now;
    this.lookElsewhere(crew).catch((error: unknown) => crew.log.debug("cannot tell who is watching", { error }));
  }

  /** Shown with the view's own problems until it is replaced. */
  setProblem(problem: string | undefined): void {
    this.problem = problem;
    this.showSoon();
  }

  close(): void {
    this.latest = undefined;
  }

  private async lookElsewhere(crew: Crew): Promise<void> {
    const watching = await isWatching(crew.stateDir);
    const queue = crew.queue.last();
    const digest = `${watching}${queue.at}${queue.waits.map(({ ticket, reason }) => ticket.id + reason).join()}`;
    if (digest === this.elsewhere?.digest) return;
    this.elsewhere = { watching, queue, digest };
    this.showSoon();
  }

  private showSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.latest) this.display.show(this.view(this.latest.pass, this.latest.crew), this.latest.crew);
    }, GATHER_MS);
  }

  private view(pass: Pass, crew: Crew): CrewView {
    // Until the models are known, a ticket that is about to start would be shown to wait, so the last queue stands.
    const world = pass.plan.needs.models.size > 0 ? { ...pass.world, board: undefined } : pass.world;
    const view = viewOf({ ...pass, world }, () => this.elsewhere?.queue ?? crew.queue.last());
    const problems = this.problem === undefined ? view.problems : [this.problem, ...view.problems];
    return { ...view, problems, watching: this.leading || this.elsewhere?.watching };
  }
}
