import type { Handler } from "../command.ts";
import { watch } from "../watch/watch.ts";

export const watchBeside: Handler<{ json?: boolean }> = (_, { json }) => watch({ leading: false, json });
