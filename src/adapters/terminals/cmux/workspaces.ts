import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { ExecResult, Host } from "../../../domain/host.ts";
import { batched } from "../../../os/batch.ts";
import { appGeneration, cmux, cmuxFailure, cmuxOrThrow, isAppGone, isTargetGone, isUnknownVerb } from "./client.ts";

const JSON_WITH_IDS = ["--json", "--id-format", "both"];
const WINDOWS = z.array(z.object({ id: z.string() }));
const WINDOW_LIST = z.union([WINDOWS, z.object({ windows: WINDOWS }).transform(({ windows }) => windows)]);
const WORKSPACE_LIST = z.object({
  workspaces: z.array(
    z.object({ id: z.string(), description: z.string().nullish(), selected: z.boolean().optional() }),
  ),
});

/** A workspace's description: all that crew knows it by, since ids change when the app restarts. */
export interface Marker {
  mark: string;
  stamp: string;
  generation: string;
}

export interface Workspace extends Marker {
  id: string;
  window: string;
  /** Its window shows it. */
  selected: boolean;
}

export interface Survey {
  generation: string | undefined;
  /** Newest first. */
  workspaces: Workspace[];
}

export interface Workspaces {
  survey(): Promise<Survey>;
  create(name: string, marker: Marker, command: string): Promise<ExecResult>;
  close(workspace: Workspace): Promise<void>;
  selectArguments(workspace: Workspace): string[];
}

function parse<T>(schema: z.ZodType<T>, result: ExecResult): T {
  if (result.exitCode !== 0) throw cmuxFailure("list its workspaces", result);
  try {
    return schema.parse(JSON.parse(result.stdout));
  } catch (cause) {
    throw new CrewError("cmux listed its workspaces in a form that crew does not know", { kind: "unavailable", cause });
  }
}

export function cmuxWorkspaces(host: Host): Workspaces {
  // Found out by the first survey, which comes before every other command.
  let legacy = false;
  const createVerb = (): string[] => (legacy ? ["new-workspace"] : ["workspace", "create"]);
  const aimed = (verb: string, id: string): string[] =>
    legacy ? [`${verb}-workspace`, "--workspace", id] : ["workspace", verb, id];

  async function inWindow(window: string): Promise<Workspace[]> {
    const list = (...verb: string[]): Promise<ExecResult> =>
      cmux(host, ["--window", window, ...JSON_WITH_IDS, ...verb]);
    let result = legacy ? undefined : await list("workspace", "list");
    if (result === undefined || isUnknownVerb(result)) {
      legacy = true;
      result = await list("list-workspaces");
    }
    return parse(WORKSPACE_LIST, result).workspaces.map(({ id, description, selected = false }) => {
      const [mark = "", stamp = "", generation = ""] = (description ?? "").trim().split("@");
      return { id, window, selected, mark, stamp: /^\w+$/.test(stamp) ? stamp : "", generation };
    });
  }

  async function surveyNow(): Promise<Survey> {
    const windows = await cmux(host, [...JSON_WITH_IDS, "list-windows"]);
    if (isAppGone(windows)) return { generation: undefined, workspaces: [] };
    const lists = parse(WINDOW_LIST, windows).map(({ id }) => inWindow(id));
    const [generation, ...found] = await Promise.all([appGeneration(host), ...lists]);
    return { generation, workspaces: found.flat().sort((a, b) => (a.stamp < b.stamp ? 1 : -1)) };
  }

  const survey = batched<void, Survey>(async (callers) => Array(callers.length).fill(await surveyNow()));

  async function tryClosing({ id }: Workspace): Promise<boolean> {
    let result = await cmux(host, aimed("close", id));
    // Older builds do not know the flag.
    if (result.stderr.includes("confirmation_required")) result = await cmux(host, [...aimed("close", id), "--force"]);
    if (result.exitCode !== 0 && !isTargetGone(result)) {
      const remedy = "If it is pinned, unpin it.";
      throw new CrewError(cmuxFailure("close a workspace", result).message, { remedy });
    }
    return !(await survey()).workspaces.some((workspace) => workspace.id === id);
  }

  return {
    survey,
    create(name, { mark, stamp, generation }, command): Promise<ExecResult> {
      const flags = ["--name", name, "--description", `${mark}@${stamp}@${generation}`, "--cwd", host.home];
      return cmux(host, [...createVerb(), ...flags, "--command", command]);
    },
    async close(workspace): Promise<void> {
      if (await tryClosing(workspace)) return;
      // cmux says OK to closing a window's last workspace, and leaves it open.
      await cmuxOrThrow(host, "close a workspace", ["--window", workspace.window, ...createVerb(), "--cwd", host.home]);
      if (await tryClosing(workspace)) return;
      throw new CrewError("cmux left a workspace open", { remedy: "Close it by hand." });
    },
    selectArguments: ({ id }) => aimed("select", id),
  };
}
