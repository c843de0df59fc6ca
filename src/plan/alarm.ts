/** How rules tell the time. Each time that is yet to come is noted, so that the plan can say when to wake. */
export class Alarm {
  wakeAt = Number.POSITIVE_INFINITY;
  private readonly now: number;

  constructor(now: number) {
    this.now = now;
  }

  hasCome(time: number): boolean {
    if (time > this.now) this.wakeAt = Math.min(this.wakeAt, time);
    return time <= this.now;
  }
}
