import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { createTwoNetworks, FAR_ADDRESS } from "../support/networks.ts";
import { useRemoteRig } from "./rig.ts";

test.runIf(process.platform === "linux")(
  "a dev server in a runner's sandbox is reached from another network",
  async () => {
    const rig = await useRemoteRig("ssh");
    const { machine, runner } = rig;
    const { near, far } = await createTwoNetworks(machine);
    const listen = ["-o", `ListenAddress=${FAR_ADDRESS}:2222`, "-o", "PidFile=none"];
    const sshd = machine.run([...far, "/usr/sbin/sshd", "-D", "-f", runner.serverConfig, ...listen]);
    machine.onDispose(() => sshd.kill());
    runner.configure({ HostName: FAR_ADDRESS, Port: "2222" });
    writeFile(runner.knownHosts, `[${FAR_ADDRESS}]:2222 ${runner.hostKey}\n`);
    await expect
      .poll(async () => (await machine.run([...near, "ssh", "-F", runner.configFile, "one", "true"])).exitCode)
      .toBe(0);

    // The rig's Linear is on neither network.
    rig.configure({ linear: undefined, tickets: { directory: `${machine.home}/tickets` } });
    writeFile(
      `${machine.home}/tickets/ENG-1.md`,
      "---\nstatus: Todo\nlabels: [agent-remote]\n---\n# Serve\n\nIn acme/shop.\n",
    );
    const serve = `http.createServer((_, response) => response.end(process.cwd())).listen(process.env.CREW_PORT, "127.0.0.1")`;
    rig.script("any", [`node -e '${serve}'`]);
    const crew = (...args: string[]) => machine.run([...near, process.execPath, CREW_BIN, ...args]);
    expect((await crew("run")).all).toContain("ENG-1");

    const port = JSON.parse(readFileSync(rig.recordPath("ENG-1"), "utf8")).ports.first;
    const get = (from: string[], host = "127.0.0.1") =>
      machine.run([...from, "curl", "-sm5", `http://${host}:${port}/`]);
    await expect.poll(async () => (await get(near)).stdout).toBe(runner.worktree("ENG-1"));
    // Neither end offers the port to the network between them. curl's 7 is a refused connection.
    expect([(await get(near, FAR_ADDRESS)).exitCode, (await get(far, "10.77.0.1")).exitCode]).toEqual([7, 7]);

    expect((await crew("cleanup", "ENG-1")).exitCode).toBe(0);
    await expect.poll(async () => (await get(near)).exitCode).toBe(7);
  },
);
