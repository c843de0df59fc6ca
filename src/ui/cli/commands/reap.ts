import { type Leftover, reapEverywhere } from "../../../app/reap.ts";
import { LOCAL_HOST } from "../../../domain/host.ts";
import { size } from "../../../text/kept-files.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { type Cell, table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { bytesFreed, describeFreed } from "./freed.ts";

interface Options {
  all?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

function row({ kind, host, what, bytes, leftBecause, failed }: Leftover, dryRun: boolean): Cell[] {
  const where = host === LOCAL_HOST || kind === "host" ? what : `${what} on ${host}`;
  if (leftBecause !== undefined) {
    const outcome: Cell = failed ? { text: "failed", style: "red" } : { text: "kept", style: "yellow" };
    return [outcome, kind, "", `${where}: ${leftBecause}`];
  }
  return [{ text: dryRun ? "would take" : "took", style: "green" }, kind, bytes > 0 ? size(bytes) : "", where];
}

export const reap: Handler<Options> = (_, { all = false, dryRun = false, json = false }) =>
  withCrew({ quiet: dryRun || json }, async (crew) => {
    const leftovers = await withProgress("Reaping", () => reapEverywhere(crew, { dryRun, all }));
    const taken = leftovers.filter(({ leftBecause }) => leftBecause === undefined);
    if (json) printJson({ dryRun, freedBytes: bytesFreed(taken), leftovers });
    else {
      for (const line of table(leftovers.map((each) => row(each, dryRun)))) print(line);
      say(taken.length > 0 ? describeFreed(taken, dryRun) : `Nothing ${leftovers.length > 0 ? "else " : ""}to reap.`);
    }
    return leftovers.some(({ failed }) => failed) ? 1 : 0;
  });
