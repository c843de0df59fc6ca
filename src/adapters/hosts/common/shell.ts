import { createInterface } from "node:readline";
import { CrewError, explain } from "../../../domain/errors.ts";
import { oneLine } from "../../../os/text.ts";
import linkScript from "./sh/link.sh";
import type { Link, Transport } from "./transport.ts";

/** `cat` makes the output a pipe, where short writes from many processes never mix. */
const START_SHELL = "/bin/sh | cat";
const PULSE_MS = 5000;
const SILENT_PULSES = 4;
const SLOWEST_BYTES_A_PULSE = 100_000;
const FAIL_FAST_MS = 3000;
/** For a command that has timed out to be ended, which takes up to two seconds. */
const GRACE_MS = 15_000;
const MAX_OUTPUT = 140_000_000;

export interface Answer {
  status: number;
  stdout: Buffer;
  stderr: Buffer;
  timedOut: boolean;
}

interface Call {
  receive(kind: string, data: string, length: number): void;
  fail(error: Error): void;
}

/** One long-lived shell on a runner. Each call is one round trip, and any number are under way at once. */
export class RemoteShell {
  readonly #transport: Transport;
  readonly #calls = new Map<number, Call>();
  #opening: Promise<Link> | undefined;
  #link: Link | undefined;
  #failure: { error: Error; until: number } | undefined;
  #pulse: NodeJS.Timeout | undefined;
  #openedAt = 0;
  #lastCall = 0;
  #answered = false;
  #silentPulses = 0;
  #idlePulses = 0;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get isOpen(): boolean {
    return this.#answered && this.#link !== undefined;
  }

  /** `line` is given the call's number, and uses the functions in sh/link.sh. */
  call(line: (call: number) => string, timeoutMs: number): Promise<Answer> {
    if (this.#failure && performance.now() < this.#failure.until) return Promise.reject(this.#failure.error);
    const id = ++this.#lastCall;
    const text = line(id);
    if (text.includes("\0")) return Promise.reject(new CrewError("A command or a path holds a NUL character"));
    return new Promise((resolve, reject) => {
      const output = { o: [] as Buffer[], e: [] as Buffer[] };
      let received = 0;
      let missing = 0;
      let halves = 0;
      let pid: number | undefined;
      let timedOut = false;
      const endCommand = (): void => {
        if (pid !== undefined) this.#send(`crew_end ${pid} &`);
      };
      let timer = setTimeout(() => {
        timedOut = true;
        endCommand();
        timer = setTimeout(() => fail(this.#unavailable(new Error("a call timed out"))), GRACE_MS);
      }, timeoutMs);
      const finish = (): void => {
        clearTimeout(timer);
        this.#calls.delete(id);
        this.#link?.hold(this.#calls.size > 0);
      };
      const fail = (error: Error): void => {
        finish();
        reject(error);
      };
      const receive = (kind: string, data: string, length: number): void => {
        received += data.length;
        missing += kind === "o" || kind === "e" ? -data.length : length;
        if (received > MAX_OUTPUT) {
          endCommand();
          fail(new CrewError(`A command on ${this.#transport.name} wrote more than 100 MB`));
        } else if (kind === "o" || kind === "e") {
          output[kind].push(Buffer.from(data, "base64"));
        } else if (kind === "p") {
          pid = Number(data);
          if (timedOut) endCommand();
        } else if (kind === "x" || ++halves === 2) {
          // Once it has failed, resolving does nothing.
          if (missing !== 0) fail(this.#unavailable(new Error("part of its answer was lost on the way")));
          finish();
          resolve({ status: Number(data), stdout: Buffer.concat(output.o), stderr: Buffer.concat(output.e), timedOut });
        }
      };
      this.#calls.set(id, { receive, fail });
      this.#idlePulses = 0;
      this.#opening ??= this.#open();
      this.#link?.hold(true);
      // `jobs` makes the shell forget those that have finished.
      this.#send(`${text}\njobs >/dev/null`);
    });
  }

  /** The next call opens a new link, even straight after a failure. */
  close(): void {
    this.#failure = undefined;
    this.#drop(this.#unavailable(new Error("the link was closed")));
  }

  #send(text: string): void {
    // The shell cannot answer while it is still being sent a large file.
    this.#silentPulses -= Math.floor(text.length / SLOWEST_BYTES_A_PULSE);
    this.#opening?.then(
      (link) => link.input.write(`${text}\n`),
      // Reported to every call by #open.
      () => {},
    );
  }

  #open(): Promise<Link> {
    const opening = this.#transport.open(START_SHELL);
    const isCurrent = (): boolean => this.#opening === opening;
    const lost = (reason: unknown): void => {
      if (isCurrent()) this.#lose(reason);
    };
    this.#openedAt = performance.now();
    this.#answered = false;
    this.#silentPulses = 0;
    this.#pulse = setInterval(() => this.#checkPulse(), PULSE_MS).unref();
    opening
      .then(async (link) => {
        if (!isCurrent()) return link.close();
        this.#link = link;
        link.input.write(linkScript.text);
        createInterface({ input: link.output })
          .on("line", (line) => isCurrent() && this.#hear(line))
          .on("error", lost);
        lost(await link.ended);
      })
      .catch(lost);
    return opening;
  }

  #hear(line: string): void {
    // Whatever comes before the greeting is from the user's rc files.
    this.#answered ||= line === "0 x 0";
    if (!this.#answered) return;
    this.#silentPulses = Math.min(0, this.#silentPulses);
    if (line === "0 x 1") this.#silentPulses = 0;
    const [id, kind = "", data = "", length = 0] = line.split(" ");
    this.#calls.get(Number(id))?.receive(kind, data, Number(length));
  }

  #checkPulse(): void {
    this.#idlePulses = this.#calls.size === 0 ? this.#idlePulses + 1 : 0;
    if (this.#idlePulses * PULSE_MS > (this.#transport.idleMs ?? Number.POSITIVE_INFINITY)) this.close();
    else if (++this.#silentPulses > SILENT_PULSES) this.#lose(new Error("it stopped answering"));
    else this.#send("echo 0 x 1");
  }

  #lose(reason: unknown): void {
    const error = reason instanceof CrewError ? reason : this.#unavailable(reason);
    // The longer a runner takes to fail, the longer it is left alone.
    const spent = performance.now() - this.#openedAt;
    if (!this.#answered) this.#failure = { error, until: performance.now() + FAIL_FAST_MS + spent };
    this.#drop(error);
  }

  #drop(error: Error): void {
    clearInterval(this.#pulse);
    this.#link?.close();
    this.#link = undefined;
    this.#opening = undefined;
    for (const call of this.#calls.values()) call.fail(error);
  }

  #unavailable(cause: unknown): CrewError {
    const { name, remedy } = this.#transport;
    const message = `Could not reach the runner ${name}: ${oneLine(explain(cause))}`;
    return new CrewError(message, { kind: "unavailable", remedy, cause });
  }
}
