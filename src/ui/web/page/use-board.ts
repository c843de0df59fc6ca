import { useEffect, useState } from "preact/hooks";
import { withChange } from "../changes.ts";
import type { BoardState, FeedEvent } from "../protocol.ts";
import { Locked, request } from "./api.ts";

const RETRY_MS = 1000;

export type Connection = "connecting" | "live" | "lost" | "refused";

/** Read by hand, because an EventSource cannot send the token in a header. */
async function* eventsOf(response: Response): AsyncGenerator<FeedEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read?.value !== undefined; read = await reader?.read()) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const fields = block.split("\n").map((line) => [line.split(":", 1)[0], line.slice(line.indexOf(":") + 2)]);
      const { id, event, data } = Object.fromEntries(fields);
      if (id !== undefined) yield { id, event, data: JSON.parse(data) };
    }
  }
}

export function useBoard(): { board: BoardState | undefined; connection: Connection } {
  const [board, setBoard] = useState<BoardState>();
  const [connection, setConnection] = useState<Connection>("connecting");

  useEffect(() => {
    let lastId = "";
    let listening = new AbortController();
    async function listen(signal: AbortSignal): Promise<void> {
      while (!signal.aborted) {
        let ending: Connection = "lost";
        try {
          const response = await request("/api/events", { signal, headers: { "Last-Event-ID": lastId } });
          setConnection("live");
          for await (const { id, event, data } of eventsOf(response)) {
            if (signal.aborted) return;
            lastId = id;
            setBoard((before) => (event === "snapshot" ? data : before && withChange(before, data)));
          }
        } catch (error) {
          if (error instanceof Locked) ending = "refused";
        }
        if (!signal.aborted) setConnection(ending);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    // A browser allows six connections to a server, so a tab that is out of sight gives up its own.
    function followSight(): void {
      listening.abort();
      listening = new AbortController();
      if (!document.hidden) void listen(listening.signal);
    }
    followSight();
    document.addEventListener("visibilitychange", followSight);
    return () => {
      listening.abort();
      document.removeEventListener("visibilitychange", followSight);
    };
  }, []);

  return { board, connection };
}
