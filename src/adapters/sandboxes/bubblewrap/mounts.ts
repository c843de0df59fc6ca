import { dirname, resolve } from "node:path/posix";
import type { SandboxPolicy } from "../../../domain/sandbox.ts";
import { quote, shellLine } from "../../../os/shell.ts";
import { isWithin } from "../common/access.ts";

export type Mount =
  | { kind: "read" | "write" | "home" | "overlay" | "link"; target: string; source: string }
  | { kind: "scratch" | "devices" | "hide"; target: string; source?: undefined };

/** What every sandbox on a host has. */
export interface Surroundings {
  home: string;
  system: Mount[];
  toolchains: string[];
  hidden: string[];
}

export interface MountScript {
  /** Shell lines to run on the host first. */
  prepare: string[];
  /** bubblewrap's arguments, as shell text. */
  options: string[];
}

const FLAGS = {
  read: "--ro-bind-try",
  write: "--bind-try",
  home: "--bind",
  overlay: "--ro-bind",
  link: "--symlink",
};

export function inPlace(kind: "read" | "write", path: string): Mount {
  return { kind, target: resolve(path), source: resolve(path) };
}

function enclosing(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts.findLast(({ target }) => target !== path && isWithin(path, target));
}

/** Outermost first, so that a deeper rule wins. Of two rules for one path, the later in this list does. */
export function planMounts(surroundings: Surroundings, policy: SandboxPolicy, extra: readonly Mount[]): Mount[] {
  const { home } = surroundings;
  const granted = [...policy.readable, ...policy.writable].map((path) => resolve(path));
  const toolchains = surroundings.toolchains.filter((path) => !granted.some((to) => to !== home && isWithin(path, to)));
  const wanted: Mount[] = [
    ...surroundings.system,
    ...toolchains.map((path) => inPlace("read", path)),
    ...surroundings.hidden.map((path): Mount => ({ kind: "hide", target: resolve(path) })),
    ...policy.readable.map((path) => inPlace("read", path)),
    ...policy.writable.map((path) => inPlace("write", path)),
    ...policy.protected
      .filter((path) => policy.writable.some((writable) => isWithin(resolve(path), resolve(writable))))
      .map((path) => inPlace("read", path)),
    ...policy.overlays.map(({ source, target }): Mount => ({ kind: "overlay", source, target })),
    ...(policy.standIn ? [{ kind: "write", ...policy.standIn } as const] : []),
    policy.home ? { kind: "home", target: home, source: policy.home } : { kind: "scratch", target: home },
    // In its place by depth, since a runner keeps logins under /dev/shm.
    { kind: "devices", target: "/dev" },
    ...extra,
  ];
  const mounts = [...new Map(wanted.map((mount) => [mount.target, mount])).values()].sort(
    (one, other) => one.target.length - other.target.length,
  );
  // What nothing shows needs no hiding, except that the way to a deeper mount should not look writable.
  return mounts.filter(({ kind, target }) => {
    if (kind !== "hide") return true;
    const outer = enclosing(mounts, target)?.kind;
    return outer === "read" || outer === "write" || mounts.some((it) => it.source && isWithin(it.target, target));
  });
}

/** The steps from just below `outer` down to `target`. */
function stepsTo(target: string, outer: string): string[] {
  return target === outer ? [] : [...stepsTo(dirname(target), outer), target];
}

/**
 * bubblewrap follows links on the way to a mount, and in a writable directory an agent may have made them. They
 * are removed from the run's home and refused elsewhere. Each directory on the way becomes a mount itself, so that
 * a running sandbox cannot swap it while the next one starts.
 */
export function mountScript(mounts: readonly Mount[]): MountScript {
  const prepare = new Set<string>();
  const options = new Set<string>();
  const directories = new Set<string>();
  const seal: string[] = [];

  mounts.forEach((mount, index) => {
    const outer = enclosing(mounts, mount.target);
    const steps = outer?.kind === "home" || outer?.kind === "write" ? stepsTo(mount.target, outer.target) : [];
    for (const step of steps) {
      const onHost = `${outer?.source}${step.slice(outer?.target.length)}`;
      const word = quote(onHost);
      const isOnTheWay = step !== mount.target;
      if (outer?.kind === "write") prepare.add(`[ ! -L ${word} ] || refuse ${word}`);
      else prepare.add(`[ ! -L ${word} ] || command -p rm -f ${word} || refuse ${word}`);
      if (outer?.kind === "home" && isOnTheWay) {
        prepare.add(`[ -d ${word} ] || [ ! -e ${word} ] || command -p rm -f ${word}`);
        directories.add(word);
      }
      if (isOnTheWay) options.add(shellLine(["--bind-try", onHost, step]));
    }

    const target = quote(mount.target);
    if (mount.source !== undefined) options.add(shellLine([FLAGS[mount.kind], mount.source, mount.target]));
    else if (mount.kind === "scratch") options.add(`--tmpfs ${target}`);
    else if (mount.kind === "devices") options.add(`--dev ${target}`);
    else {
      prepare.add(
        `d${index}= f${index}=; if [ -d ${target} ]; then d${index}=1; elif [ -e ${target} ]; then f${index}=1; fi`,
      );
      options.add(`\${d${index}:+--tmpfs ${target}} \${f${index}:+--dev-bind /dev/null ${target}}`);
      seal.push(`\${d${index}:+--remount-ro ${target}}`);
    }
  });

  const present = [...directories].map((word) => `[ -d ${word} ]`).join(" && ");
  return {
    prepare: [
      `refuse() { printf 'crew: %s is a link, so the sandbox cannot start. Remove it.\\n' "$1" >&2; exit 126; }`,
      ...prepare,
      ...(present ? [`${present} || command -p mkdir -p ${[...directories].join(" ")}`] : []),
    ],
    options: [...options, ...seal],
  };
}
