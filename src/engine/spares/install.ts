import { CrewError } from "../../domain/errors.ts";
import type { NetworkGrant, PortBlock } from "../../domain/sandbox.ts";
import type { Site } from "../../domain/site.ts";
import type { SparePlace } from "../../domain/worktree.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { type JobFiles, jobScript, stepEnding } from "../../jobs/script.ts";
import { GIVE_WAY } from "../../os/priority.ts";
import { endProcesses } from "../../os/processes.ts";
import { shellCommand } from "../../os/shell.ts";
import { decodeText, inert, lastLines } from "../../os/text.ts";
import type { Crew } from "../crew.ts";
import { processToken } from "../launch/confine.ts";

/** In place of a run's name. No ticket can have it. */
const NAME = "+spare";
const TAIL_BYTES = 4000;
const GRACE_MS = 60_000;

export function spareToken(site: Site): string {
  return processToken(site, NAME);
}

function installFiles({ host }: Site, control: string): JobFiles {
  return {
    script: `${control}/install.sh`,
    notes: `${control}/install.notes`,
    output: () => `${control}/install.out`,
    errors: () => `${control}/install.err`,
    step: () => `${host.secretDir}/${NAME}.install`,
  };
}

async function outboundNetwork({ sandbox, egress }: Site, ports: PortBlock): Promise<NetworkGrant | undefined> {
  if (!sandbox.usesProxy) return undefined;
  const grant = await egress.grant({ run: NAME, ticket: "spare", hosts: [], ports });
  return sandbox.canMount ? { ...grant, ports: undefined } : grant;
}

/** Ends whatever is making a spare, also for a crew process that was killed. */
export async function endMaking(site: Site): Promise<void> {
  await endProcesses(site.host, spareToken(site));
  await site.egress.revoke(NAME);
}

/** Installs as a run would: confined, with the build secrets, the proxy and the time limit. */
export async function installSpare(crew: Crew, site: Site, install: string, place: SparePlace): Promise<void> {
  const { host } = site;
  const { orchestrator } = crew.config;
  const taken = crew.runs.list().runs.map((run) => run.ports);
  const ports = await freePortBlock(orchestrator.ports, taken, place.path);
  const mark = { CREW_RUN: spareToken(site) };
  const env = { ...crew.buildSecrets, ...mark, CREW_PORT: String(ports.first), CREW_PORT_COUNT: String(ports.count) };
  const files = installFiles(site, place.control);
  const limitSeconds = orchestrator.installTimeoutMinutes * 60;
  try {
    const confined = site.sandbox.wrap(
      { ...shellCommand(install), cwd: place.path, env },
      { ...place.access, home: place.home, controlDir: place.control, network: await outboundNetwork(site, ports) },
    );
    await host.write([
      ...confined.files,
      ...jobScript(host, files, [place.home], [{ command: confined.command, limitSeconds }]),
      { path: files.notes, content: "" },
    ]);
    await host.exec(
      { ...shellCommand(`${GIVE_WAY}\ngive_way $$; exec /bin/sh "$1"`, files.script), env: mark },
      { timeoutMs: limitSeconds * 1000 + GRACE_MS },
    );
  } finally {
    await endMaking(site);
  }
  const [notes = "", output = ""] = (
    await Promise.all([host.read(files.notes), host.read(files.output(0), { offset: -TAIL_BYTES })])
  ).map((file) => file && decodeText(file.content));
  const ending = stepEnding(notes, 0);
  if (ending?.exitCode === 0) return;
  const tail = lastLines(crew.redact(inert(output)).trim(), 5);
  throw new CrewError(`the install failed (${ending?.words ?? "it was cut short"})${tail && `: ${tail}`}`);
}
