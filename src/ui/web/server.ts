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

export async function startBoard(crew: Crew, port: number): Promise<Board> {
  const server = createServer();
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "another program is using it" : explain(cause);
    const remedy = "Choose another with --port; --port 0 takes any free one.";
    throw new CrewError(`The board cannot listen on port ${port}: ${why}`, { remedy, cause });
  });
  const bound = (server.address() as AddressInfo).port;
  const access = new Access();
  function close(): void {
    server.close();
    server.closeAllConnections();
  }
  try {
    const live = new LiveBoard(crew);
    // The tracker's client shares this process, and must keep Node's own Request and Response.
    const listener = getRequestListener(boardApp(live, access, bound).fetch, { overrideGlobalObjects: false });
    server.on("request", listener);
    return {
      url: `http://127.0.0.1:${bound}/#token=${access.token}`,
      detailsEveryMs: DETAILS_EVERY_MS,
      show: (shown) => live.show(shown),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
