import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { CrewError } from "../../../domain/errors.ts";
import {
  DEFAULT_READ_LIMIT,
  DEFAULT_TIMEOUT_MS,
  type ExecOptions,
  type ExecResult,
  type FileSlice,
  type FileWrite,
  type HostFacts,
  type ReadOptions,
} from "../../../domain/host.ts";
import { quote, shellLine } from "../../../os/shell.ts";
import { oneLine } from "../../../os/text.ts";
import type { RemoteShell } from "./shell.ts";

export function base64(content: string | Uint8Array): string {
  return Buffer.from(content).toString("base64");
}

/** The script starts with an empty environment unless `inherit` is set. */
export async function runScript(
  shell: RemoteShell,
  script: string,
  { input = "", timeoutMs = DEFAULT_TIMEOUT_MS, inherit = false }: ExecOptions & { inherit?: boolean } = {},
): Promise<ExecResult> {
  const mark = randomUUID();
  const values = `${shellLine([mark, inherit ? "" : "-i", script])} '${base64(input)}'`;
  const answer = await shell.call((call) => `crew_exec ${call} ${values} &`, timeoutMs);
  const [stdout = "", status] = answer.stdout.toString().split(`\n${mark}`);
  const [stderr = ""] = answer.stderr.toString().split(`\n${mark}`);
  if (status === undefined) {
    throw new CrewError("The runner lost track of a command", {
      kind: "unavailable",
      remedy: "Check that it has memory to spare, and sed, awk and base64.",
    });
  }
  return { exitCode: answer.timedOut ? 124 : Number(status), stdout, stderr, timedOut: answer.timedOut };
}

async function readPiece(
  shell: RemoteShell,
  path: string,
  { offset, limit, within = "" }: ReadOptions & { offset: number; limit: number },
): Promise<FileSlice | undefined> {
  // BSD head refuses to copy no bytes.
  const values = shellLine([path, offset < 0 ? `${-offset}` : `+${offset + 1}`, `${Math.max(1, limit)}`, within]);
  const { stdout } = await shell.call((call) => `crew_read ${call} ${values} &`, DEFAULT_TIMEOUT_MS);
  const start = stdout.indexOf("\n") + 1;
  if (start === 0) return undefined;
  const [size = 0, seconds = 0] = stdout.toString("utf8", 0, start).split(" ").map(Number);
  return { content: stdout.subarray(start, start + limit), size, modifiedAt: seconds * 1000 };
}

export async function readFile(
  shell: RemoteShell,
  path: string,
  { offset = 0, limit = DEFAULT_READ_LIMIT, within }: ReadOptions = {},
  pieceBytes = Number.POSITIVE_INFINITY,
): Promise<FileSlice | undefined> {
  const first = await readPiece(shell, path, { offset, limit: Math.min(limit, pieceBytes), within });
  if (first === undefined || first.content.length < pieceBytes) return first;
  const start = offset < 0 ? Math.max(0, first.size + offset) : offset;
  const end = Math.min(first.size, start + limit);
  // Counted from the end, the first piece lies further on if the file grew while it was being read.
  const pieces = offset < 0 ? [] : [first.content];
  for (let at = start + pieces.length * pieceBytes; at < end; at += pieceBytes) {
    const wanted = Math.min(pieceBytes, end - at);
    const piece = await readPiece(shell, path, { offset: at, limit: wanted, within });
    if (piece?.content.length !== wanted) {
      throw new CrewError(`${path} changed while it was being read`, { kind: "unavailable" });
    }
    pieces.push(piece.content);
  }
  return { ...first, content: Buffer.concat(pieces) };
}

/** Shell text that fails unless the directory is the user's: once a restart has removed it, anyone could make it. */
export function claimDirectory(directory: string): string {
  const path = quote(directory);
  return `{ mkdir -p ${path} && [ -O ${path} ] && [ ! -L ${path} ] || { echo ${path} is not yours >&2; false; }; }`;
}

/** Not in the background, so that later calls find the files without waiting for the answer, as on this machine. */
export async function writeFiles(shell: RemoteShell, host: HostFacts, files: readonly FileWrite[]): Promise<void> {
  if (files.length === 0) return;
  const steps = files.map(
    ({ path, content, mode = 0o600 }) =>
      `crew_put ${shellLine([posix.dirname(path), path, mode.toString(8)])} '${base64(content)}'`,
  );
  if (files.some(({ path }) => path.startsWith(`${host.secretDir}/`))) steps.unshift(claimDirectory(host.secretDir));
  const answer = await shell.call((call) => `crew_change ${call} ${quote(steps.join(" && "))}`, DEFAULT_TIMEOUT_MS);
  if (answer.status !== 0) throw new CrewError(`Could not write on ${host.name}: ${oneLine(answer.stderr.toString())}`);
}
