import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { explain } from "../../../domain/errors.ts";
import { request } from "./api.ts";

export interface Resource<Value> {
  value?: Value;
  error?: string;
  loading: boolean;
  reload(): void;
}

/**
 * What the API gives at `path`. It is read again when `version` changes, or `everyMs` after each answer, one request
 * at a time, and the last answer stays meanwhile.
 */
export function useResource<Value>(
  path: string,
  { version, everyMs }: { version?: unknown; everyMs?: number } = {},
): Resource<Value> {
  const [state, setState] = useState<Omit<Resource<Value>, "reload">>({ loading: true });
  const read = useRef<() => void>();
  const reload = useCallback(() => read.current?.(), []);

  useEffect(() => {
    const left = new AbortController();
    let phase: "idle" | "reading" | "outdated" = "idle";
    let timer: number | undefined;
    async function readNow(): Promise<void> {
      if (phase !== "idle") {
        phase = "outdated";
        return;
      }
      phase = "reading";
      clearTimeout(timer);
      const startedAt = performance.now();
      setState((before) => ({ ...before, loading: true }));
      const outcome = await request(path, { signal: left.signal })
        .then(async (response) => ({ value: (await response.json()) as Value }))
        .catch((error: unknown) => ({ error: explain(error) }));
      if (left.signal.aborted) return;
      setState(({ value }) => ({ value, ...outcome, loading: false }));
      const again = phase !== "reading";
      phase = "idle";
      // A slow read that is always out of date must not keep the server busy.
      const restMs = again ? performance.now() - startedAt : everyMs;
      if (restMs !== undefined) timer = window.setTimeout(readWhenSeen, restMs);
    }
    function readWhenSeen(): void {
      if (!document.hidden) void readNow();
      else document.addEventListener("visibilitychange", readNow, { once: true, signal: left.signal });
    }
    read.current = () => void readNow();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [path, everyMs]);
  useEffect(reload, [path, everyMs, version]);

  return { ...state, reload };
}
