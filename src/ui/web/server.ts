import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Crew } from "../../app/crew.ts";
import type { Board } from "../../app/watch/display.ts";
import { CrewError, explain } from "../../domain/errors.ts";
import { Access } from "./access.ts";
import { boardApp } from "./app.ts";
import { getRequestListener } from "./hono.ts";
import { LiveBoard } from "./live.ts";

const DETAILS_EVERY_MS = 150;

/** `onClose` is called once the board stops, or has failed to start. */
export async function startBoard(crew: Crew, port: number, onClose: () => void): Promise<Board> {
  const server = createServer();
  function close(): void {
    server.close();
    server.closeAllConnections();
    onClose();
  }
  try {
    await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
      const why = cause.code === "EADDRINUSE" ? "another program is using it" : explain(cause);
      const remedy = "Choose another with --port; --port 0 takes any free one.";
      throw new CrewError(`The board cannot listen on port ${port}: ${why}`, { remedy, cause });
    });
    const bound = (server.address() as AddressInfo).port;
    const [access, live] = [new Access(), new LiveBoard(crew)];
    // The tracker's client shares this process, and must keep Node's own Request and Response.
    server.on("request", getRequestListener(boardApp(live, access, bound).fetch, { overrideGlobalObjects: false }));
    const url = `http://127.0.0.1:${bound}/#token=${access.token}`;
    return { url, detailsEveryMs: DETAILS_EVERY_MS, show: (shown) => live.show(shown), close };
  } catch (error) {
    close();
    throw error;
  }
}
