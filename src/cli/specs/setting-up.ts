import { type CommandSpec, JSON_OPTION } from "../command.ts";

export const SETTING_UP_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "doctor",
    summary: "try everything that crew needs, and say how to mend what fails",
    example: "crew doctor",
    options: [JSON_OPTION],
    load: async () => (await import("../commands/doctor.ts")).doctor,
  },
];
