import type { Services } from "../domain/checkout.ts";
import type { Command } from "../domain/host.ts";
import type { PortBlock } from "../domain/sandbox.ts";
import { portVariable } from "../domain/service-ports.ts";
import { scriptCommand, shellLine } from "../os/shell.ts";
import servicesScript from "./sh/services.sh";

interface Circumstances {
  ports: PortBlock;
  /** The sandbox ends all its processes with the command. */
  ownProcesses: boolean;
  /** The run's agent is open, and so its services are up. */
  isAgentOpen: boolean;
  optional: boolean;
}

/** The command, to be confined, with the services up for as long as it lasts. It exits with 126 if one does not come up. */
export function withServices(command: Command, services: Services, where: Circumstances): Command {
  const starts = Object.entries(services).map(([name, { command: text, port, ready, timeoutSeconds }]) =>
    shellLine(["start", name, portVariable(name), String(port ?? ""), String(timeoutSeconds), text, ready ?? ""]),
  );
  if (starts.length === 0) return command;
  const inputs = {
    starts: starts.join("\n"),
    own_processes: where.ownProcesses,
    agent_has_them: where.isAgentOpen,
    optional: where.optional,
    CREW_PORT: where.ports.first,
    CREW_PORT_COUNT: where.ports.count,
  };
  return { ...command, argv: scriptCommand(servicesScript, inputs, ...command.argv).argv };
}
