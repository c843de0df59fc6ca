import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { CrewError, explain } from "../../domain/errors.ts";
import type { Crew } from "../../engine/crew.ts";
import { Access } from "./access.ts";
import { boardApp } from "./app.ts";
import { getRequestListener } from "./hono.ts";
import { LiveBoard } from "./live.ts";

export interface Board {
  /** The token is in its fragment, which a browser sends to no server. */
  url: string;
  /** Goes on with a crew that has a newer config. */
  adopt(crew: Crew): void;
  close(): Promise<void>;
}

/** Port 0 takes any free one. */
export async function startBoard(crew: Crew, { port }: { port: number }): Promise<Board> {
  const server = createServer();
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "another program is using it" : explain(cause);
    const remedy = "Choose another with --port; --port 0 takes any free one.";
    throw new CrewError(`The board cannot listen on port ${port}: ${why}`, { remedy, cause });
  });
  const bound = (server.address() as AddressInfo).port;
  const access = new Access();
  const stopping = new AbortController();
  function stop(): void {
    stopping.abort();
    server.close();
    server.closeAllConnections();
  }
  try {
    const live = new LiveBoard(crew, stopping.signal);
    // The tracker's client shares this process, and must keep Node's own Request and Response.
    const listener = getRequestListener(boardApp(live, access, bound).fetch, { overrideGlobalObjects: false });
    server.on("request", listener);
    return {
      url: `http://127.0.0.1:${bound}/#token=${access.token}`,
      adopt: (next) => live.adopt(next),
      async close(): Promise<void> {
        stop();
        await live.ended;
      },
    };
  } catch (error) {
    stop();
    throw error;
  }
}
