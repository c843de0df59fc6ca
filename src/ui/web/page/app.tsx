import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { BoardState } from "../protocol.ts";
import { focusOn, useKeys } from "./keys.ts";
import { BoardPage } from "./pages/board.tsx";
import { HealthPage } from "./pages/health.tsx";
import { JournalPage } from "./pages/journal.tsx";
import { NewTicketPage } from "./pages/new-ticket.tsx";
import { RunPage } from "./pages/run/run.tsx";
import { UsagePage } from "./pages/usage.tsx";
import { Icon } from "./parts/icon.tsx";
import { Shortcuts } from "./parts/shortcuts.tsx";
import { Empty, Notice, Skeleton } from "./parts/states.tsx";
import type { Tone } from "./parts/text.tsx";
import { Toasts } from "./parts/toasts.tsx";
import { useRoute } from "./route.ts";
import { switchTheme } from "./theme.ts";
import { type Connection, useBoard } from "./use-board.ts";

const SECTIONS = [
  { path: "", name: "Board", key: "b" },
  { path: "usage", name: "Usage", key: "u" },
  { path: "journal", name: "Journal", key: "o" },
  { path: "health", name: "Health", key: "d" },
];

const CONNECTIONS: Record<Connection, { name: string; tone: Tone }> = {
  connecting: { name: "Connecting", tone: "calm" },
  live: { name: "Live", tone: "good" },
  lost: { name: "Offline", tone: "bad" },
  refused: { name: "Locked", tone: "bad" },
};

function Page({ route: [page = "", id = "", tab], board }: { route: string[]; board: BoardState }): JSX.Element {
  if (page === "") return <BoardPage board={board} />;
  if (page === "runs" && id !== "") return <RunPage key={id} id={id} tab={tab} board={board} />;
  if (page === "new") return <NewTicketPage />;
  if (page === "usage") return <UsagePage board={board} />;
  if (page === "journal") return <JournalPage journalled={board.status.journalled} />;
  if (page === "health") return <HealthPage />;
  return <Empty icon="search" title="There is no such page" link={{ href: "#/", name: "Back to the board" }} />;
}

export function App(): JSX.Element {
  const route = useRoute();
  const { board, connection } = useBoard();
  const [helping, setHelping] = useState(false);
  const [page = "", id] = route;
  const section = page === "runs" ? "" : page;
  const go = (path: string) => () => location.assign(`#/${path}`);
  useKeys({
    ...Object.fromEntries(SECTIONS.map(({ key, path }) => [key, go(path)])),
    n: go("new"),
    t: switchTheme,
    "/": () => focusOn("input[type=search]"),
    "?": () => setHelping(true),
  });
  useEffect(() => {
    const name = id?.toUpperCase() ?? SECTIONS.find(({ path }) => path === page)?.name;
    document.title = name ? `${name} · groundcrew` : "groundcrew";
    scrollTo(0, 0);
  }, [page, id]);

  return (
    <>
      <button type="button" class="skip" onClick={() => focusOn("main")}>
        Skip to the content
      </button>
      <header class="top row">
        <a class="brand row" href="#/">
          <img src="/icon.svg" alt="" width="22" height="22" />
          groundcrew
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map(({ path, name }) => (
            <a key={path} href={`#/${path}`} aria-current={path === section ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <span class={`connection row caption ${CONNECTIONS[connection].tone}`} role="status">
          <i class="dot" />
          {CONNECTIONS[connection].name}
        </span>
        <button type="button" class="plain wide-only" aria-label="Keyboard shortcuts" onClick={() => setHelping(true)}>
          <Icon name="keyboard" />
        </button>
        <button type="button" class="plain" aria-label="Switch between light and dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
        <a class="button" href="#/new" aria-label="New ticket">
          <Icon name="plus" />
          <span class="wide-only">New ticket</span>
        </a>
      </header>
      <main tabIndex={-1}>
        {connection === "lost" && (
          <Notice
            tone="bad"
            text="The board's server does not answer, so this may be out of date. Trying again; if it has stopped, run `crew ui`."
          />
        )}
        {connection === "refused" ? (
          <Empty
            icon="lock"
            title="Open the board from its link"
            text="Run `crew ui` and open the link that it prints. The link changes each time the board starts."
          />
        ) : board ? (
          <Page route={route} board={board} />
        ) : (
          <Skeleton />
        )}
      </main>
      <Toasts />
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </>
  );
}
