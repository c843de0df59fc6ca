import { closeSync, constants, fstatSync, openSync, rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { listIfPresent } from "../../os/files.ts";
import { splice } from "./splice.ts";

const O_PATH = 0o10000000;
const SOCKET_LIMIT = 64;
const ANSWER_MS = 10_000;

/** A connection to the server on `port` in the sandbox behind the socket at `path`, if it has one. */
async function askSandbox(path: string, port: number): Promise<Socket | undefined> {
  // The agent can write this directory. What is opened is no link, and what is connected to is what was opened.
  const descriptor = openSync(path, O_PATH | constants.O_NOFOLLOW);
  try {
    if (!fstatSync(descriptor).isSocket()) return undefined;
    const socket = connect({ path: `/proc/self/fd/${descriptor}`, allowHalfOpen: true });
    socket.setTimeout(ANSWER_MS, () => socket.destroy()).write(`${port}\n`);
    const isServed = await new Promise<boolean>((resolve, reject) => {
      socket.on("error", reject).on("close", () => resolve(false));
      socket.once("readable", () => resolve(String(socket.read(1)) === "+"));
    });
    if (isServed) return socket.setTimeout(0);
    socket.destroy();
    return undefined;
  } catch (error) {
    // Its sandbox has ended.
    if ((error as NodeJS.ErrnoException).code === "ECONNREFUSED") rmSync(path, { force: true });
    return undefined;
  } finally {
    closeSync(descriptor);
  }
}

async function forward(client: Socket, inbound: string, port: number): Promise<void> {
  for (const name of listIfPresent(inbound).slice(0, SOCKET_LIMIT)) {
    const server = await askSandbox(`${inbound}/${name}`, port).catch(() => undefined);
    if (server !== undefined) return splice(client, server);
  }
  client.destroy();
}

/** Passes connections on to whichever of the run's sandboxes listens on `port`. */
export function createForwarder(inbound: string, port: number): Server {
  return createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on("error", () => client.destroy());
    forward(client, inbound, port).catch(() => client.destroy());
  });
}
