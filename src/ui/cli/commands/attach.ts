import { attachCommand } from "../../../app/attach.ts";
import { runInForeground } from "../../terminal/foreground.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const attach: Handler = ([identifier = ""]) =>
  withCrew({ quiet: true }, async (crew) => runInForeground(await attachCommand(crew, identifier)));
