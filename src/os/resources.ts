import { existsSync, readFileSync, statfsSync } from "node:fs";
import { createServer } from "node:net";
import { freemem, totalmem } from "node:os";
import { dirname, join, resolve } from "node:path";
import { unlessThrown } from "./files.ts";

const MEGABYTE = 1024 * 1024;
const CGROUP_VERSIONS = [
  {
    member: /^0::(.*)$/m,
    mount: "",
    limit: "memory.max",
    used: "memory.current",
    cache: /^(?:in)?active_file (\d+)/gm,
  },
  {
    member: /^\d+:(?:\w+,)*memory(?:,\w+)*:(.*)$/m,
    mount: "memory",
    limit: "memory.limit_in_bytes",
    used: "memory.usage_in_bytes",
    cache: /^total_(?:in)?active_file (\d+)/gm,
  },
];

function withParents(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...withParents(dirname(path))];
}

/** Bytes that can be had without swapping, under the tightest cgroup limit. `root` is where /proc and /sys are. */
export function linuxAvailableMemory(root: string): number {
  const read = (...path: string[]): string => unlessThrown(() => readFileSync(join(root, ...path), "utf8")) ?? "";
  const kilobytes = /^MemAvailable:\s+(\d+)/m.exec(read("proc/meminfo"))?.[1];
  const membership = read("proc/self/cgroup");
  const headrooms = CGROUP_VERSIONS.flatMap(({ member, mount, limit, used, cache }) => {
    const group = member.exec(membership)?.[1];
    return (group === undefined ? [] : withParents(group)).flatMap((level) => {
      const file = (name: string): string => read("sys/fs/cgroup", mount, level, name);
      const ceiling = Number.parseInt(file(limit), 10);
      if (Number.isNaN(ceiling)) return [];
      const reclaimable = [...file("memory.stat").matchAll(cache)].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
      return Math.max(0, ceiling - Number(file(used)) + reclaimable);
    });
  });
  return Math.min(kilobytes === undefined ? freemem() : Number(kilobytes) * 1024, ...headrooms);
}

/** macOS keeps next to nothing free. This percentage is the one that its own memory pressure goes by. */
async function macAvailableMemory(): Promise<number> {
  const { stdout } = await (await import("execa")).execa("/usr/sbin/sysctl", ["-n", "kern.memorystatus_level"]);
  return (totalmem() * Number(stdout)) / 100;
}

export async function freeMemoryMegabytes(): Promise<number> {
  return Math.floor(
    (process.platform === "darwin" ? await macAvailableMemory() : linuxAvailableMemory("/")) / MEGABYTE,
  );
}

/** The directory need not exist yet. A disk that is out of inodes has no room either. */
export function freeDiskMegabytes(directory: string): number {
  const { bavail, bsize, files, ffree } = statfsSync(withParents(resolve(directory)).find(existsSync) ?? "/");
  return files > 0 && ffree === 0 ? 0 : Math.floor((bavail * bsize) / MEGABYTE);
}

function isTakenAt(host: string | undefined, port: number): Promise<boolean> {
  return new Promise((answer) => {
    const server = createServer((socket) => socket.destroy());
    // Any other error means that the machine lacks this address, as one without IPv6 does.
    server.once("error", ({ code }: NodeJS.ErrnoException) => answer(code === "EADDRINUSE" || code === "EACCES"));
    server.listen({ host, port }, () => server.close(() => answer(false)));
  });
}

export async function isPortFree(port: number): Promise<boolean> {
  // On Linux, a listener on every address at once meets any other. macOS lets it share its port with a narrower one.
  const hosts = process.platform === "darwin" ? ["127.0.0.1", "::1", "0.0.0.0", "::"] : [undefined];
  for (const host of hosts) if (await isTakenAt(host, port)) return false;
  return true;
}
