import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { CREW_BIN, writeFile } from "../test/support/machine.ts";
import { type Bench, until, withBench } from "./rig.ts";
import { interleaved, type Row, timeRow } from "./row.ts";
import { readySpares } from "./spares.ts";

const SAMPLES = 3;
const PACKAGES = { eslint: "9", express: "4", jest: "29", typescript: "5", webpack: "5" };
/** A package with no dependencies, and one version of it for each sample. */
const CHANGING = { name: "is-number", versions: ["7.0.0", "6.0.0", "5.0.0", "4.0.0"] };
const MANAGERS = {
  npm: { install: "npm ci", lock: "npm install --package-lock-only" },
  pnpm: { install: "pnpm install --frozen-lockfile", lock: "pnpm install --lockfile-only" },
};
type Manager = keyof typeof MANAGERS;

/** Stands before this user's registry, and gives the list of packages that are fetched through it. */
async function countDownloads({ machine }: Bench): Promise<string[]> {
  const registry = (await execa("npm", ["config", "get", "registry"], { cwd: "/" })).stdout.replace(/\/$/, "");
  const downloads: string[] = [];
  const server = createServer(async (request, response) => {
    const isPackage = request.url.endsWith(".tgz");
    if (isPackage) downloads.push(request.url);
    const answer = await fetch(registry + request.url, { headers: { accept: request.headers.accept } }).catch(() => {});
    if (!answer) return void response.writeHead(502).end();
    const body = isPackage ? Buffer.from(await answer.arrayBuffer()) : await answer.text();
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") ?? "" });
    response.end(typeof body === "string" ? body.replaceAll(registry, `http://${request.headers.host}`) : body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  machine.onDispose(() => server.close().closeAllConnections());
  writeFile(join(machine.home, ".npmrc"), `registry=http://127.0.0.1:${(server.address() as AddressInfo).port}/\n`);
  return downloads;
}

async function openProject(bench: Bench, manager: Manager) {
  const { machine, repository } = bench;
  const { install, lock } = MANAGERS[manager];
  const sh = (script: string, ...args: string[]) => ["sh", "-ec", script, "sh", ...args];
  const downloads = await countDownloads(bench);
  if (manager === "pnpm") {
    await bench.succeed(["npm", "install", "--global", "--prefix", `${machine.root}/tools`, "pnpm@10"]);
    machine.env.PATH = `${machine.root}/tools/bin:${machine.env.PATH}`;
  }
  let checkouts = 0;

  async function pushLockfile(version: string): Promise<void> {
    const dependencies = { ...PACKAGES, changing: `npm:${CHANGING.name}@${version}` };
    writeFile(join(repository.upstream, "package.json"), JSON.stringify({ name: "shop", dependencies }));
    writeFile(join(repository.upstream, ".npmrc"), "audit=false\nfund=false\nupdate-notifier=false\n");
    await bench.succeed(sh(`cd "$1"; ${lock}`, repository.upstream));
    await repository.push({ ".gitignore": "node_modules\n" });
  }

  /** A fetch, a worktree and the install, with the user's own caches. */
  async function byHand({ fetch = true } = {}): Promise<number> {
    checkouts += 1;
    await bench.succeed(["sync"]);
    const script = `cd "$1"; ${fetch ? "git fetch -q;" : ""} git worktree add -q --detach "$2" origin/main; cd "$2"; ${install}`;
    return bench.time(sh(script, repository.clone, `${machine.home}/by-hand-${checkouts}`));
  }

  /** From the start of `crew run` until the agent's. */
  async function byCrew(): Promise<number> {
    await bench.succeed(["sync"]);
    const tickets = bench.addTickets(1);
    const running = bench.succeed([process.execPath, CREW_BIN, "run"]);
    const from = Date.now();
    await running;
    const time = (await bench.startedAt(tickets)) - from;
    await bench.succeed(["node", `${bench.worktree(tickets[0])}/node_modules/jest/bin/jest.js`, "--version"]);
    // What goes on in the background would weigh on the next sample.
    await sleep(2500);
    return time;
  }

  /** Files with several links count once. */
  const kilobytes = async (...paths: string[]) =>
    Number.parseInt((await bench.succeed(["du", "-skc", ...paths])).stdout.split("\n").at(-1), 10);

  await pushLockfile(CHANGING.versions[0]);
  await byHand();
  return {
    downloads,
    pushLockfile,
    byHand,
    byCrew,
    kilobytes,
    installed: await kilobytes(`${machine.home}/by-hand-1`),
  };
}

function withDownloads(row: Row, downloaded: number, allowed: number): Row {
  const [measured, target] = [`${row.measured}, ${downloaded} downloaded`, `${row.target}, ${allowed} downloaded`];
  return { ...row, measured, target, met: row.met && downloaded <= allowed };
}

function launchRows(manager: Manager): Promise<Row[]> {
  return withBench({}, async (bench) => {
    const { downloads, pushLockfile, byHand, byCrew, kilobytes, installed } = await openProject(bench, manager);
    const held = () => kilobytes(bench.machine.stateDir, bench.repository.projectDir);
    let mostDownloads = 0;
    async function counted(): Promise<number> {
      const before = downloads.length;
      const time = await byCrew();
      mostDownloads = Math.max(mostDownloads, downloads.length - before);
      return time;
    }
    await byCrew();

    const heldAtFirst = await held();
    const [warm, later] = await interleaved(SAMPLES, [byHand, counted]);
    const further = ((await held()) - heldAtFirst) / SAMPLES;
    const laterRow = timeRow(`${manager}: a later ticket, same lockfile, no spare`, later, warm, "by hand", 0.4);
    const rows = [withDownloads(laterRow, mostDownloads, 0)];
    const megabytes = (size: number) => `${(size / 1024).toFixed(1)} MB`;
    rows.push({
      work: `${manager}: disk for each further run`,
      measured: megabytes(further),
      baseline: `${megabytes(installed)} installed checkout`,
      ratio: further / installed,
      target: "at most 0.15x",
      met: further / installed <= 0.15,
    });

    const versions = CHANGING.versions.slice(1);
    const changeByHand = () => pushLockfile(versions.shift()).then(() => byHand());
    const [changedByHand, changed] = await interleaved(SAMPLES, [changeByHand, counted]);
    const changedRow = timeRow(
      `${manager}: a lockfile with one package changed`,
      changed,
      changedByHand,
      "by hand",
      1.2,
    );
    return [...rows, withDownloads(changedRow, mostDownloads, 1)];
  });
}

function gateRow(manager: Manager): Promise<Row> {
  return withBench({ fileCount: 20_000 }, async (bench) => {
    const { machine, probe } = bench;
    const { byHand } = await openProject(bench, manager);
    const gate = `: >${probe}/$CREW_TICKET.gate; test -d node_modules/jest`;
    await bench.repository.push({ ".crew.yaml": JSON.stringify({ gates: { test: gate } }) });
    const work = `echo work >work.txt; git add work.txt; git commit -qm Work; : >${probe}/$CREW_TICKET`;
    machine.program(
      "agent",
      `#!/bin/sh\n${work}\nread -r _ <${probe}/$CREW_TICKET.go; : >${probe}/$CREW_TICKET.ended\n`,
    );
    bench.configure({ orchestrator: { pollIntervalMilliseconds: 1000 } });
    const watch = bench.watch();
    async function untilGate(): Promise<number> {
      const [ticket] = bench.addTickets(1);
      const stem = join(probe, ticket);
      await bench.succeed(["mkfifo", `${stem}.go`]);
      await bench.startedAt([ticket]);
      await until("the spares are ready", () => readySpares(bench) === 2);
      await bench.succeed(["sh", "-c", 'sync; echo >"$1"', "sh", `${stem}.go`]);
      await until("the gate has started", () => existsSync(`${stem}.gate`));
      await until("the work is delivered", () => bench.state(ticket) === "in-review");
      if (!readFileSync(bench.recordPath(ticket), "utf8").includes("exit code 0")) throw new Error("The gate failed");
      await sleep(3000);
      return statSync(`${stem}.gate`).mtimeMs - statSync(`${stem}.ended`).mtimeMs;
    }
    const [measured, warm] = await interleaved(SAMPLES, [untilGate, () => byHand({ fetch: false })]);
    await watch.signal("SIGINT");
    return timeRow(
      `${manager}: agent finished to first gate started, 20,000 files, under \`--watch\``,
      measured,
      warm,
      "by hand",
      0.4,
    );
  });
}

export async function installRows(): Promise<Row[]> {
  return [...(await launchRows("npm")), ...(await launchRows("pnpm")), await gateRow("npm"), await gateRow("pnpm")];
}
