import { text } from "node:stream/consumers";
import { type Candidate, KNOWN_TICKETS } from "../../../../app/known-tickets.ts";
import { oneLine } from "../../../../os/text.ts";
import { print } from "../../../terminal/output.ts";
import { type CommandSpec, type Handler, withAllOptions } from "../../command.ts";
import { positionOf } from "./position.ts";
import { FILES, SCRIPTS, type Shell } from "./scripts.ts";

/** Needs no quoting in any shell. */
const PLAIN_WORD = /^[\w.-]+$/;

/** Any other command is about active runs. */
const TICKETS_BY_COMMAND: Record<string, (keyof typeof KNOWN_TICKETS)[]> = {
  run: ["waiting", "active"],
  setup: ["waiting", "active"],
  status: ["active", "waiting", "finished"],
  logs: ["active", "finished"],
  journal: ["active", "finished"],
  rescue: ["finished"],
};

const LINES: Record<Shell, (candidate: Candidate) => string> = {
  bash: ({ value }) => value,
  zsh: ({ value, help }) => (help === "" ? value : `${value}:${oneLine(help)}`),
  fish: ({ value, help }) => `${value}\t${oneLine(help)}`,
};

async function answer(shell: Shell, catalog: readonly CommandSpec[], typed: string[]): Promise<string[]> {
  const commands = await Promise.all(catalog.map((spec) => (spec.usage === typed[0] ? withAllOptions(spec) : spec)));
  const { path, prefix, words, wants = "" } = positionOf(commands, typed);
  if (/^(path|file|dir|directory|folder)$/.test(wants)) return [FILES];
  const kinds = wants === "ID" ? (TICKETS_BY_COMMAND[path[0] ?? ""] ?? ["active"]) : [];
  const found = new Map<string, Candidate>();
  for (const candidate of [...words, ...kinds.flatMap((kind) => KNOWN_TICKETS[kind]())]) {
    const key = candidate.value.toLowerCase();
    if (PLAIN_WORD.test(key) && key.startsWith(prefix.toLowerCase()) && !found.has(key)) found.set(key, candidate);
  }
  return [...found.values()].map(LINES[shell]);
}

export function completions(shell: Shell, commands: readonly CommandSpec[]): Handler<{ answer?: boolean }> {
  return async (_, options) => {
    if (!options.answer) print(SCRIPTS[shell]);
    else
      for (const line of await answer(shell, commands, (await text(process.stdin)).split("\0").slice(1, -1)))
        print(line);
  };
}
