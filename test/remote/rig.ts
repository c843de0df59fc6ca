import { existsSync } from "node:fs";
import { join } from "node:path";
import type { RigOptions } from "../support/crew-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { addRunners, type Provider } from "./runners.ts";

export async function useRemoteRig(
  provider: Provider,
  options: RigOptions & { runners?: string[]; each?: object } = {},
) {
  const rig = await useRig(options);
  const runners = await addRunners(rig, provider, options.runners, options.each);
  const { machine, repository } = rig;
  return {
    ...rig,
    runners,
    runner: runners[0],
    addRemote: (fields = {}) => rig.addTicket({ labels: ["agent-remote"], ...fields }),
    /** What the local terminal shows. */
    screen: async (id: string) => (await machine.tmux("capture-pane", "-p", "-t", `groundcrew:${id}`)).stdout,
    /** The subjects of a ref's commits in the local clone. */
    log: async (ref: string) =>
      (await machine.run(["git", "log", "--format=%s", ref, "--"], { cwd: repository.clone })).stdout,
    /** Shell text that waits for `release`. */
    until: (name: string) => `until [ -e ${rig.probe}/${name} ]; do sleep 0.2; done`,
    release: (name: string) => machine.run(["touch", join(rig.probe, name)]),
    /** The files under these directories that hold the text, and the processes that have it as an argument. */
    async tracesOf(text: string, ...directories: string[]) {
      const files = await machine.run(["grep", "-rlF", "-D", "skip", "-f", "-", ...directories.filter(existsSync)], {
        input: text,
      });
      const processes = (await machine.run(["ps", "-A", "-ww", "-o", "args="])).stdout.split("\n");
      return [...(files.stdout.match(/.+/g) ?? []), ...processes.filter((line) => line.includes(text))];
    },
  };
}
