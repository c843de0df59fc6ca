import { inert } from "./text.ts";

/** A recording does not say how large its terminal was. This is a detached window's, and grows to any row addressed. */
const FIRST_HEIGHT = 50;
const MAX_HEIGHT = 200;
const MAX_WIDTH = 1000;

const PIECE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being parsed
  /([^\0-\x08\n-\x1f]+)|\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_^X][^\x07\x1b\n]*\x07?|\x1b[ -/]*([0-~])|\r?\n|[\r\b]/g;

/** Enough of a terminal to tell what a program left on it. It never wraps a line, and keeps all that scrolls away. */
class Screen {
  private readonly history: string[] = [];
  private rows: string[] = Array(FIRST_HEIGHT).fill("");
  private row = 0;
  private column = 0;
  private saved = { row: 0, column: 0 };
  private region: { top: number; bottom: number } | undefined;
  /** Spaces that cursor moves may yet stand for, so that a small recording cannot become a huge text. */
  private padding: number;

  constructor(padding: number) {
    this.padding = padding;
  }

  text(): string {
    return [...this.history, ...this.rows].map((line) => line.trimEnd()).join("\n");
  }

  write(text: string): void {
    // A line this long has wrapped, so the cursor is no longer on its start.
    if (this.line().length > Math.max(MAX_WIDTH, this.column)) this.newLine();
    const line = this.line();
    const gap = Math.min(Math.max(0, this.column - line.length), Math.max(1, this.padding));
    this.padding -= gap;
    const start = (this.column < line.length ? line.slice(0, this.column) : line + " ".repeat(gap)) + text;
    this.rows[this.row] = start.length < line.length ? start + line.slice(start.length) : start;
    this.column = start.length;
  }

  control(character: string): void {
    if (character === "\r") this.column = 0;
    else if (character === "\b") this.column = Math.max(0, this.column - 1);
    else if (character.endsWith("\n")) this.newLine();
  }

  escape(final: string): void {
    if (final === "7") this.saved = { row: this.row, column: this.column };
    else if (final === "8") this.move(this.saved.row, this.saved.column);
    else if (final === "M" && this.row === (this.region?.top ?? 0)) this.scrollDown(1);
    else if (final === "M") this.move(this.row - 1, this.column);
  }

  command(parameters: string, final: string): void {
    if (/^\?(1049|47)$/.test(parameters)) this.clear();
    if (/^[<-?]/.test(parameters)) return;
    const [first = 0, second = 0] = parameters.split(";", 2).map((each) => Number.parseInt(each, 10) || 0);
    const count = first || 1;
    const { row, column } = this;
    if (final === "A" || final === "F") this.move(row - count, final === "A" ? column : 0);
    else if (final === "B" || final === "E") this.move(row + count, final === "B" ? column : 0);
    else if (final === "C" || final === "D") this.move(row, column + (final === "C" ? count : -count));
    else if (final === "G") this.move(row, count - 1);
    else if (final === "d") this.move(count - 1, column);
    else if (final === "H" || final === "f") this.move(count - 1, (second || 1) - 1);
    else if (final === "K") this.eraseLine(first);
    else if (final === "J") this.eraseScreen(first);
    else if (final === "S") this.scrollUp(count);
    else if (final === "T") this.scrollDown(count);
    else if (final === "r") this.setRegion(count - 1, second - 1);
    else if (final === "s" || final === "u") this.escape(final === "s" ? "7" : "8");
  }

  private line(): string {
    return this.rows[this.row] ?? "";
  }

  private bounds(): { top: number; bottom: number } {
    return this.region ?? { top: 0, bottom: this.rows.length - 1 };
  }

  private move(row: number, column: number): void {
    // Programs ask for a row far below the screen to find its last.
    this.row = Math.max(0, row < MAX_HEIGHT ? row : this.rows.length - 1);
    this.column = column === this.column ? column : Math.max(0, Math.min(column, MAX_WIDTH));
    while (this.rows.length <= this.row) this.rows.push("");
  }

  private newLine(): void {
    if (this.row === this.bounds().bottom) this.scrollUp(1);
    else this.row = Math.min(this.row + 1, this.rows.length - 1);
    this.column = 0;
  }

  private setRegion(top: number, bottom: number): void {
    this.move(bottom, 0);
    this.region = top < this.row ? { top, bottom: this.row } : undefined;
    this.move(0, 0);
  }

  private scrollUp(count: number): void {
    const { top, bottom } = this.bounds();
    if (count === 1 && this.region === undefined) {
      // Nearly every line comes this way, and shifting is much quicker than copying.
      this.history.push(this.rows.shift() ?? "");
      this.rows.push("");
      return;
    }
    const gone = this.rows.slice(top, Math.min(top + count, bottom + 1));
    this.history.push(...(count === 1 ? gone : gone.filter(Boolean)));
    this.rows.copyWithin(top, top + gone.length, bottom + 1).fill("", bottom + 1 - gone.length, bottom + 1);
  }

  private scrollDown(count: number): void {
    const { top, bottom } = this.bounds();
    this.rows.copyWithin(top + count, top, Math.max(top, bottom + 1 - count));
    this.rows.fill("", top, Math.min(top + count, bottom + 1));
  }

  private eraseLine(part: number): void {
    const line = this.line();
    if (line.length > MAX_WIDTH) return;
    const rest = part === 1 ? line.slice(this.column + 1).padStart(line.length) : "";
    this.rows[this.row] = part === 0 ? line.slice(0, this.column) : rest;
  }

  private eraseScreen(part: number): void {
    if (part === 2 || (part === 0 && this.row + this.column === 0)) this.clear();
    else if (part === 0) {
      this.eraseLine(0);
      this.rows.fill("", this.row + 1);
    }
  }

  private clear(): void {
    this.history.push(...this.rows.slice(0, this.rows.findLastIndex(Boolean) + 1));
    this.rows.fill("");
  }
}

/** The plain text that recorded terminal output comes to: redrawn lines as they were left, and cleared screens kept. */
export function replay(recording: string): string {
  const screen = new Screen(recording.length + 1_000_000);
  for (const [piece, text, parameters = "", command, escaped] of recording.matchAll(PIECE)) {
    if (text !== undefined) screen.write(text);
    else if (command !== undefined) screen.command(parameters, command);
    else if (escaped !== undefined) screen.escape(escaped);
    else screen.control(piece);
  }
  return inert(screen.text()).replace(/^\n+/, "").trimEnd();
}
