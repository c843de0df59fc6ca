import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { shellCommand } from "../../src/os/shell.ts";
import { startSshd } from "../support/sshd.ts";
import { useMachine } from "../support/use-machine.ts";
import { open } from "./runners.ts";

test("a runner that accepts the connection and says nothing is given up on", async () => {
  const machine = useMachine();
  const sshd = await startSshd(machine);
  const mute = createServer((socket) => socket.resume());
  await new Promise<void>((resolve) => mute.listen(0, "127.0.0.1", resolve));
  machine.onDispose(() => mute.close());
  sshd.configure({ Port: `${(mute.address() as AddressInfo).port}` });
  await expect((await open(machine, sshd.config)).connect()).rejects.toThrow("did not answer in time");
});

test("a link that goes silent is noticed, and a quiet command is not mistaken for one", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const machine = useMachine();
  const host = await (await open(machine, (await startSshd(machine)).config)).connect();
  const quiet = host.exec(shellCommand("sleep 100")).catch((error) => error);
  for (let pulse = 0; pulse < 10; pulse++) {
    vi.advanceTimersByTime(5000);
    await host.read("/nowhere");
  }
  expect(await Promise.race([quiet, "under way"])).toBe("under way");
  // No answer can arrive while this runs.
  vi.advanceTimersByTime(30_000);
  expect(await quiet).toMatchObject({ kind: "unavailable", message: expect.stringContaining("stopped answering") });
});
