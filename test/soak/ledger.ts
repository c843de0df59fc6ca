import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import type { Rig } from "../support/crew-rig.ts";
import { WITHDRAWN } from "./person.ts";

export const PLANTED_SECRET = "planted-Zq8xv3Lm0Tk7Rw2Yb5Nc";

const blobId = (content: string) => createHash("sha1").update(`blob ${content.length}\0${content}`).digest("hex");

/** Every piece of work that anyone has made, and the promises that must hold after each fault. */
export function openLedger(rig: Rig, ids: string[]) {
  const { machine, repository } = rig;
  const byPeople: string[] = [];
  const forgotten = new Set<string>();
  const noted = (id: string, kind: string) => rig.probed(`${id}.${kind}`)?.split("\n").filter(Boolean) ?? [];
  const committed = () => [...byPeople, ...ids.flatMap((id) => noted(id, "committed").map((line) => `${line}\n`))];

  /** Work only ever moves from the earlier of these places to the later, so none is missed on its way. */
  async function lostCommitted() {
    const wanted = committed();
    const work = `${machine.stateDir}/work`;
    const stores = existsSync(work) ? readdirSync(work).map((name) => `${work}/${name}/git`) : [];
    const script = 'for place; do git --git-dir="$place" rev-list --objects --all 2>/dev/null; done';
    const clone = `${repository.clone}/.git`;
    const { stdout } = await machine.run(["sh", "-c", script, "sh", clone, ...stores, clone, repository.remote]);
    const reachable = new Set(stdout.match(/^\w{40}/gm));
    return wanted.filter((content) => !reachable.has(blobId(content)));
  }

  async function lostIgnored() {
    const wanted = ids.flatMap((id) => noted(id, "ignored")).filter((line) => !forgotten.has(line));
    const script = 'for place; do find "$place" -name "*.note" -exec cat {} + 2>/dev/null; done';
    const places = [repository.projectDir, `${machine.stateDir}/history`];
    const found = new Set((await machine.run(["sh", "-c", script, "sh", ...places])).stdout.split("\n"));
    return wanted.filter((line) => !found.has(line));
  }

  async function isSecretOnRemote() {
    const script = 'git cat-file --batch-all-objects --batch | grep -aqF "$1"';
    return (await machine.run(["sh", "-c", script, "sh", PLANTED_SECRET], { cwd: repository.remote })).exitCode === 0;
  }

  return {
    note: (content: string) => byPeople.push(content),
    forgetIgnored(id: string) {
      for (const line of noted(id, "ignored")) forgotten.add(line);
    },
    pieces: () => committed().length,
    async broken(): Promise<string[]> {
      const overwritten = ids.flatMap((id) =>
        rig.linear
          .moves(id)
          .filter(({ by, from }) => by === "crew" && WITHDRAWN.includes(from))
          .map(({ from, to }) => `${id} was moved from a person's ${from} to ${to}`),
      );
      return [
        ...(await lostCommitted()).map((content) => `committed work is gone: ${content.trim()}`),
        ...(await lostIgnored()).map((content) => `an ignored file is gone: ${content}`),
        ...((await isSecretOnRemote()) ? ["the planted secret is on the remote"] : []),
        ...overwritten,
      ];
    },
  };
}

export type Ledger = ReturnType<typeof openLedger>;
