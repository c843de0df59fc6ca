import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Crew } from "../../app/crew.ts";
import type { Board } from "../../app/watch/display.ts";
import { CrewError } from "../../domain/errors.ts";
import { readIfPresent, replaceFile } from "../../os/files.ts";
import { tryLock } from "../../os/lock.ts";
import { startBoard } from "./server.ts";

const RETRY_MS = 100;
const TRIES = 100;

/** Starts this crew's one board. If another process already serves it, gives only its link. */
export async function startOrFindBoard(crew: Crew, port: number): Promise<Board | Pick<Board, "url">> {
  const linkFile = join(crew.stateDir, "board-link");
  for (let tries = 0; tries < TRIES; tries++) {
    const release = await tryLock(join(crew.stateDir, "locks", "board"));
    if (release !== undefined) {
      rmSync(linkFile, { force: true });
      const board = await startBoard(crew, port, () => {
        rmSync(linkFile, { force: true });
        release();
      });
      replaceFile(linkFile, board.url);
      return board;
    }
    // The holder may have only just started, and not yet have cleared the link of one that was killed.
    await sleep(RETRY_MS);
    const url = readIfPresent(linkFile);
    if (url !== undefined) return { url };
  }
  throw new CrewError("Another `crew ui` is starting or stopping", { remedy: "Try again in a moment." });
}
