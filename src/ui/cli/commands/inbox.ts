import { inboxOf, otherProblems, withSizes } from "../../../app/inbox.ts";
import { currentView } from "../../../app/view.ts";
import { noticeLines, standingNotices } from "../../terminal/board.ts";
import { inboxLines } from "../../terminal/inbox.ts";
import { print, printJson } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const inbox: Handler<{ json?: boolean }> = (_, { json }) =>
  withCrew({ quiet: true, onlyLooks: true }, async (crew) => {
    const view = await currentView(crew);
    const [items, problems] = [await withSizes(crew, inboxOf(view)), otherProblems(view)];
    if (json) return void printJson({ items, problems, launchesHeld: view.launchesHeld, watching: view.watching });
    const lines = items.length === 0 ? ["Nothing needs you."] : inboxLines(items);
    print([...lines, ...noticeLines([...problems, ...standingNotices(view)])].join("\n"));
  });
