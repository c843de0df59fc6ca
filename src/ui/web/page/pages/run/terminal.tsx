import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { RunDetail } from "../../../protocol.ts";
import { runApi } from "../../api.ts";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useResource } from "../../use-resource.ts";

const SCREEN_MS = 300;
const IDLE_SCREEN_MS = 2000;

/** Stays at its end as it grows, unless the person has scrolled up. */
export function Output({ text, label }: { text: string; label: string }): JSX.Element {
  const box = useRef<HTMLElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: { currentTarget: Element }): void {
    following.current = scrollHeight - scrollTop - clientHeight < 24;
  }
  return (
    <section class="output" ref={box} aria-label={label} onScroll={onScroll}>
      <pre>{text}</pre>
    </section>
  );
}

export function Terminal({ run }: { run: RunDetail }): JSX.Element {
  const isLive = run.exitCode === undefined && !["paused", "failed", "waiting", "done"].includes(run.state);
  const everyMs = run.finished ? undefined : isLive ? SCREEN_MS : IDLE_SCREEN_MS;
  const resource = useResource<{ install: string; screen: string }>(`${runApi(run.run)}/output`, { everyMs });
  const failure = run.lastFailure;
  const fold = (name: string, text: string, open: boolean): JSX.Element => (
    <details class="panel fold" open={open}>
      <summary>{name}</summary>
      <Output text={text} label={name} />
    </details>
  );
  return (
    <Loaded resource={resource}>
      {({ install, screen }) => (
        <>
          {screen ? (
            <div class="terminal">
              <header>
                <span>{isLive ? "Live" : "As it was left"}</span>
                <code title={isLive ? undefined : "Shows the whole output of every launch"}>
                  crew {isLive ? "attach" : "logs"} {run.ticket}
                </code>
              </header>
              <Output text={screen} label="Terminal screen" />
            </div>
          ) : (
            <Empty icon="terminal" title="The agent has printed nothing" text="Its screen shows here as it works." />
          )}
          {install && fold("Install step", install, screen === "")}
          {failure &&
            fold(
              `Last failure${failure.exitCode === undefined ? "" : `, exit code ${failure.exitCode}`}`,
              failure.output || "(no output)",
              false,
            )}
        </>
      )}
    </Loaded>
  );
}
