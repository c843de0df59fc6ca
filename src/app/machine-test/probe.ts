// Runs inside the sandbox. It tries what it is asked to and prints what happened, never what it has read.
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, watch, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export interface ProbeRequest {
  read: string[];
  write: string[];
  /** A server on the loopback that is not the run's. */
  outsidePort: number;
}

/** Each is "yes", or why not. A path that cannot be read is "hidden" or, if it can be seen, "visible". */
export interface ProbeAnswer {
  read: Record<string, string>;
  write: Record<string, string>;
  ownServer: string;
  outsideServer: string;
  proxy: string;
  devServer: string;
  watch: string;
  variables: string[];
}

const PATIENCE_MS = 10_000;
const request: ProbeRequest = JSON.parse(process.argv[2] ?? "");

function outcome(attempt: () => unknown): Promise<string> {
  const ended = (async () => attempt())().then(
    () => "yes",
    (error: NodeJS.ErrnoException) => error.code ?? error.message,
  );
  return Promise.race([ended, sleep(PATIENCE_MS, `nothing happened in ${PATIENCE_MS / 1000} s`)]);
}

async function read(path: string): Promise<string> {
  if ((await outcome(() => statSync(path))) !== "yes") return "hidden";
  const content = await outcome(() => (statSync(path).isDirectory() ? readdirSync(path) : readFileSync(path)));
  return content === "yes" ? content : "visible";
}

async function each(paths: string[], attempt: (path: string) => Promise<string>): Promise<Record<string, string>> {
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await attempt(path)])));
}

async function reachOwnServer(): Promise<void> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  await once(connect((server.address() as AddressInfo).port, "127.0.0.1"), "connect");
}

/** No such host can exist, and the proxy refuses it without looking it up. */
async function beRefusedByProxy(): Promise<void> {
  const socket = connect(Number(new URL(process.env.HTTPS_PROXY ?? "").port), "127.0.0.1");
  socket.write("CONNECT selftest.invalid:443 HTTP/1.1\r\nHost: selftest.invalid:443\r\n\r\n");
  const [status = ""] = String(await once(socket, "data")).split("\r\n");
  if (!status.includes(" 403 ")) throw new Error(status);
}

async function beVisited(): Promise<void> {
  const server = createServer((socket) => socket.on("error", () => {}).write("hello"));
  const [socket] = await once(server.listen(Number(process.env.CREW_PORT), "127.0.0.1"), "connection");
  await once(socket.resume(), "end");
}

async function seeChange(): Promise<void> {
  const changed = once(watch("."), "change");
  // On macOS a watch takes a moment to begin.
  setInterval(() => outcome(() => writeFileSync("watched", "")), 100);
  await changed;
}

const [ownServer, outsideServer, proxy, devServer, watched] = await Promise.all([
  outcome(reachOwnServer),
  outcome(() => once(connect(request.outsidePort, "127.0.0.1"), "connect")),
  outcome(beRefusedByProxy),
  outcome(beVisited),
  outcome(seeChange),
]);
const answer: ProbeAnswer = {
  read: await each(request.read, read),
  write: await each(request.write, (path) => outcome(() => writeFileSync(path, "changed"))),
  ...{ ownServer, outsideServer, proxy, devServer, watch: watched },
  variables: Object.keys(process.env),
};
process.stdout.write(`\n${JSON.stringify(answer)}\n`, () => process.exit());
