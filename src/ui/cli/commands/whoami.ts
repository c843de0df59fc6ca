import { whoAmI } from "../../../app/whoami.ts";
import { print, printJson } from "../../terminal/output.ts";
import { table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const whoami: Handler<{ json?: boolean }> = (_, { json }) =>
  withCrew({ quiet: true }, async (crew, config) => {
    const { facts, rows } = await whoAmI(crew);
    if (json) printJson({ ...facts, config });
    else print(table([...rows, ["Config", config]]).join("\n"));
    return 0;
  });
