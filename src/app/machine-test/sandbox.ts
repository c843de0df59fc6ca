import { once } from "node:events";
import { existsSync, readFileSync, rmSync, watch } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import type { Check } from "../../domain/check.ts";
import type { SandboxConfig } from "../../domain/config.ts";
import { CrewError } from "../../domain/errors.ts";
import { confine, grantNetwork, type Workspace } from "../../jobs/workspace.ts";
import { describeFailure } from "../../os/exec.ts";
import { replaceFile, unlessThrown } from "../../os/files.ts";
import { expandHome, packageRoot } from "../../os/paths.ts";
import type { ProbeAnswer, ProbeRequest } from "./probe.ts";
import { comesTrue, expectation, REPORT_IT } from "./trial.ts";

/** Set for the host, and in no list of variables that a sandbox gets. */
export const PRIVATE_VARIABLE = "SELFTEST_PRIVATE";
/** Under HOME. */
const LOGINS = [".ssh", ".config/gh", ".claude/.credentials.json", ".codex/auth.json", "Library/Keychains"];

function visit(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1").setTimeout(2000, () => socket.destroy());
    socket.on("error", () => {}).on("close", () => resolve(socket.bytesRead > 0));
    socket.on("data", () => socket.end());
  });
}

interface Findings extends ProbeAnswer {
  /** Whether a change that was made inside was announced outside. */
  isWatched: boolean;
  errors: string;
}

async function probe(
  workspace: Workspace,
  paths: Pick<ProbeRequest, "read" | "write">,
  stop: AbortSignal,
): Promise<Findings> {
  const { site, path, owner } = workspace;
  const program = join(path, "probe.mjs");
  replaceFile(program, readFileSync(join(packageRoot(), "dist/selftest-probe.mjs")));
  const outside = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  const ended = new AbortController();
  try {
    await once(outside, "listening");
    let isWatched = false;
    watch(path, { signal: ended.signal }, (_, name) => {
      isWatched ||= name === "watched";
    });
    const request: ProbeRequest = { ...paths, outsidePort: (outside.address() as AddressInfo).port };
    const { command, files } = confine(
      workspace,
      { argv: [process.execPath, program, JSON.stringify(request)] },
      { network: await grantNetwork(workspace), readable: [process.execPath] },
    );
    await site.host.write(files);
    void comesTrue(() => visit(owner.ports.first), ended.signal, 60_000);
    const result = await site.host.exec(command, { timeoutMs: 60_000 });
    const answer = unlessThrown((): ProbeAnswer => JSON.parse(result.stdout.trim().split("\n").at(-1) ?? ""));
    if (!answer) throw new CrewError(`Node does not run in it: ${describeFailure(result)}`, { remedy: REPORT_IT });
    return { ...answer, isWatched: await comesTrue(() => isWatched, stop, 5000), errors: result.stderr.trim() };
  } finally {
    ended.abort();
    outside.close();
  }
}

/** Runs a program in the workspace's sandbox, and compares what it could do with what an agent should be able to. */
export async function trySandbox(workspace: Workspace, config: SandboxConfig, stop: AbortSignal): Promise<Check[]> {
  const { site, path } = workspace;
  const { home, stateDir } = site.host;
  const files = {
    own: join(path, "own"),
    guarded: join(path, "guarded/file"),
    shown: join(stateDir, "shown/file"),
    neighbour: join(dirname(path), "neighbour/file"),
    state: join(stateDir, "private"),
    personal: join(home, ".crew-selftest"),
  };
  const npmrc = join(home, ".npmrc");
  const granted = [...config.readable, ...config.writable].map((each) => join(expandHome(each, home), "/"));
  const isPrivate = (file: string): boolean =>
    !granted.some((each) => `${file}/`.startsWith(each) || each.startsWith(`${file}/`));
  const logins = LOGINS.map((each) => join(home, each)).filter(existsSync);
  const access: Workspace["access"] = () => ({
    writable: [path],
    readable: [dirname(files.shown)],
    protected: [dirname(files.guarded)],
    overlays: [],
  });
  let found: Findings;
  try {
    for (const file of Object.values(files)) replaceFile(file, "");
    const read = [...Object.values(files), ...logins, npmrc, dirname(path)];
    found = await probe({ ...workspace, access }, { read, write: [files.own, files.guarded, files.shown] }, stop);
  } finally {
    rmSync(files.personal, { force: true });
  }

  const unless = (answer: string | undefined): string | false => answer !== "yes" && `it could not (${answer})`;
  const could = (answers: Record<string, string>, ...paths: string[]): string | false => {
    const done = paths.filter((each) => answers[each] === "yes");
    return done.length > 0 && `it could: ${done.join(", ")}`;
  };
  const ownServer = unless(found.ownServer);
  const allowed = [
    expectation("sandbox", "it can write in its worktree", unless(found.write[files.own])),
    expectation("sandbox", "it can read what it is shown", unless(found.read[files.shown])),
    expectation("sandbox", "it can list the folder above its worktree", unless(found.read[dirname(path)])),
    expectation(
      "sandbox",
      "~/.npmrc is hidden or readable",
      found.read[npmrc] === "visible" && "it is neither, which stops Yarn 1",
    ),
  ];
  const refused = [
    expectation("sandbox", "it cannot change what is read-only", could(found.write, files.guarded, files.shown)),
    expectation(
      "sandbox",
      "it cannot read other worktrees or crew's state",
      could(found.read, files.neighbour, files.state),
    ),
    expectation(
      "sandbox",
      "it cannot read your files and logins",
      could(found.read, ...[files.personal, ...logins].filter(isPrivate)),
    ),
    expectation("sandbox", "it does not get your variables", found.variables.includes(PRIVATE_VARIABLE) && "it does"),
    expectation(
      "network",
      "the proxy answers, and refuses an unlisted host",
      found.proxy !== "yes" && `it gave: ${found.proxy}`,
    ),
    expectation(
      "network",
      "it cannot reach your own servers on the loopback",
      found.outsideServer === "yes" && "it could",
    ),
  ];
  const outOfWatches =
    "On Linux, raise fs.inotify.max_user_instances and max_user_watches. Otherwise report this as a bug.";
  return [
    ...allowed,
    ...(site.sandbox.usesProxy ? refused : []),
    expectation(
      "network",
      "it can reach a server that it starts on any port",
      ownServer && `${ownServer} ${found.errors}`.trim(),
    ),
    expectation(
      "network",
      "you can reach its dev server",
      found.devServer !== "yes" && `you could not (${found.devServer})`,
    ),
    expectation("file watching", "it can watch its worktree", unless(found.watch), outOfWatches),
    expectation(
      "file watching",
      "crew is told of what it writes",
      !found.isWatched && "no change was announced",
      outOfWatches,
    ),
  ];
}
