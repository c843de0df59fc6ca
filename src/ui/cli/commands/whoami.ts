import { openAccount, readViewer } from "../../../adapters/trackers/linear/account.ts";
import { gitIdentity } from "../../../app/doctor/git.ts";
import { localHost } from "../../../wiring.ts";
import { print, printJson } from "../../terminal/output.ts";
import { table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const whoami: Handler<{ json?: boolean }> = (_, { json }) =>
  withCrew({ quiet: true }, async ({ config, machine }, configPath) => {
    const [linear, git] = await Promise.all([
      config.linear && readViewer(openAccount(config.linear, process.env)),
      gitIdentity(localHost(), process.cwd()),
    ]);
    if (json) {
      const tracker = linear ? "linear" : "markdown";
      printJson({ tracker, linear: linear ?? null, git: git ?? null, machine, config: configPath });
      return 0;
    }
    const trackerRows = linear
      ? [
          ["Linear", `${linear.name} <${linear.email}> in ${linear.workspace}`],
          ["Key from", linear.keySource],
        ]
      : [["Tickets", `${config.tickets?.directory}, which needs no key`]];
    const rows = [...trackerRows, ["Git", git ?? "no identity is set"], ["Machine", machine], ["Config", configPath]];
    print(table(rows).join("\n"));
    return 0;
  });
