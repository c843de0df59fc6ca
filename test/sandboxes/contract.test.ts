import { describe, expect, test } from "vitest";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useMachine } from "../support/use-machine.ts";
import { sandboxOn } from "./sandbox-on.ts";

const kinds = [...(process.platform === "linux" ? ["bubblewrap"] : []), "safehouse", "none"];

describe.each(kinds)("the %s sandbox", (kind) => {
  function open(config = {}, env = {}) {
    const machine = useMachine();
    Object.assign(machine.env, env);
    installSafehouse(machine);
    return sandboxOn(machine, { kind, ...config });
  }

  test("passes stdin, stdout, the directory and the exit code through", async () => {
    const { sh, worktree } = await open();
    const result = await sh("cat; pwd; exit 7", {}, { input: "a\0'$b\n" });
    expect(result).toMatchObject({ stdout: `a\0'$b\n${worktree}\n`, stderr: "", exitCode: 7 });
  });

  test("gives only the variables meant for it, and none as an argument", async () => {
    const { sh, wrap } = await open({ env: ["LISTED"] }, { LISTED: "1", OTHER: "withheld", SSL_CERT_FILE: "/etc/ca" });
    const { stdout } = await sh("env", {}, { env: { GIVEN: "secret" } });
    expect(stdout.split("\n")).toEqual(expect.arrayContaining(["LISTED=1", "GIVEN=secret", "SSL_CERT_FILE=/etc/ca"]));
    expect(stdout).not.toMatch(/withheld|TMUX/);
    expect(wrap(":", {}, { GIVEN: "secret" }).command.argv.join(" ")).not.toContain("secret");
  });

  test("checks itself", async () => {
    expect((await (await open()).sandbox.check()).result).toBe(kind === "none" ? "warn" : "pass");
  });
});
