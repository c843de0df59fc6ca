import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import type { Machine } from "./machine.ts";

export const FAR_ADDRESS = "10.77.0.2";

/**
 * Two new network namespaces, each with its own loopback, joined by one cable and to nothing else. Gives what to put
 * before a command to run it in each. An ordinary user gets a user namespace too, with tty as their group, for sshd.
 */
export async function createTwoNetworks(machine: Machine) {
  const { uid } = userInfo();
  const tty = /^tty:[^:]*:(\d+):/m.exec(readFileSync("/etc/group", "utf8"))?.[1];
  const user = uid === 0 ? [] : [`--map-user=${uid}`, `--map-group=${tty}`, "--keep-caps"];
  // The far one is made from within the near one, as only their maker may lay the cable.
  const cable = `ip link add near type veth peer name far; ip address add 10.77.0.1/24 dev near; ip link set near up
exec 3<&0
unshare --net sh -ec 'until ip link set far up 2>/dev/null; do sleep 0.05; done
  ip link set lo up; ip address add ${FAR_ADDRESS}/24 dev far; echo $$ >${machine.root}/far; exec cat' <&3 >/dev/null &
while [ "$(readlink /proc/$!/ns/net)" = "$(readlink /proc/$$/ns/net)" ]; do sleep 0.05; done
ip link set far netns $!
until [ -s ${machine.root}/far ]; do kill -0 $!; sleep 0.05; done`;
  const near = spawn("unshare", [...user, "--net", "sh", "-ec", `ip link set lo up; ${cable}; echo; exec cat`], {
    env: machine.env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  machine.onDispose(() => near.stdin.end());
  await once(near.stdout, "readable");
  if (near.stdout.read() === null) throw new Error("Could not make network namespaces. Allow unprivileged ones.");
  const enter = (pid: unknown) => [
    "nsenter",
    `--target=${pid}`,
    "--net",
    ...(uid === 0 ? [] : ["--user", "--preserve-credentials"]),
  ];
  return { near: enter(near.pid), far: enter(readFileSync(`${machine.root}/far`, "utf8").trim()) };
}
