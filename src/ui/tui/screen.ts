import { emitKeypressEvents, type Interface, type Key } from "node:readline";

// The other screen, no cursor, no folding of long lines, and pastes marked as such.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
const ESCAPE_PATIENCE_MS = 50;

/** The whole terminal, borrowed: it is given back as it was however the process ends. */
export class Screen {
  private readonly onKey: (text: string | undefined, key: Key) => void;
  private readonly onResize: () => void;
  private drawn: readonly string[] = [];
  isOpen = false;

  constructor(onKey: (key: Key) => void, redraw: () => void) {
    this.onKey = (_, key) => onKey(key);
    this.onResize = (): void => {
      this.drawn = [];
      redraw();
    };
    emitKeypressEvents(process.stdin, { escapeCodeTimeout: ESCAPE_PATIENCE_MS } as unknown as Interface);
    // A terminal that has gone cannot be read or reset, and its hang-up signal ends the watch.
    process.stdin.on("error", () => {});
    process.on("exit", () => this.close());
  }

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  open(): void {
    if (this.isOpen) return;
    this.isOpen = true;
    this.drawn = [];
    process.stdin.setRawMode(true).on("keypress", this.onKey).resume();
    process.stdout.on("resize", this.onResize).write(ENTER);
    // A resize while another program had the terminal was told to that program.
    process.kill(process.pid, "SIGWINCH");
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    process.stdout.off("resize", this.onResize).write(LEAVE);
    process.stdin.setRawMode(false).off("keypress", this.onKey).pause();
  }

  /** Rewrites only the lines that differ, in one write, so that nothing flickers. */
  draw(lines: readonly string[]): void {
    const changes = lines
      .map((line, row) => (line === this.drawn[row] ? "" : `\x1b[${row + 1}H\x1b[2K${line}`))
      .join("");
    this.drawn = lines;
    if (changes !== "") process.stdout.write(`\x1b[?2026h${changes}\x1b[?2026l`);
  }
}
