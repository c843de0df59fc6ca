/**
 * A stand-in `claude` that fires the real one's hooks, takes bracketed pastes, resumes and runs headless.
 * `installClaude(machine)` puts it on PATH. Directives in a prompt or message drive it, in order:
 *
 *   @@commit, @@commit<<file>>  changes work.txt, or that file, and commits everything
 *   @@run<<shell text>>         runs it in the worktree
 *   @@say<<text>>               the closing message, or a headless run's answer ("Done." unless given)
 *   @@ask, @@ask<<question?>>   ends the turn with a question in prose
 *   @@dialog, @@dialog<<text>>  shows a question dialog; whatever is typed up to Enter answers it
 *   @@quota<<seconds>>          stops on the usage limit, which resets that much later (an hour unless given)
 *   @@error<<text>>             ends the turn on an API error
 *   @@background                ends the turn with a background task running
 *   @@wait<<path>>              works until the file exists; a relative path is in the worktree
 *   @@hang                      works for ever, with no sign of progress
 *   @@exit<<code>>              exits at once
 *
 * `claude auth` and `claude mcp` refresh a login that token-endpoint.ts wrote.
 *
 * Without any, a turn just finishes. Each turn uses 100 input and 20 output tokens, and costs $0.01.
 */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Machine } from "../machine.ts";

export function installClaude(machine: Machine) {
  const source = readFileSync(new URL("claude.cjs", import.meta.url), "utf8");
  return machine.program("claude", `#!${process.execPath}\n${source}`);
}

/** Every conversation that the stand-in has had under a directory, such as `machine.stateDir`. */
export function claudeConversations(directory: string) {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" });
  return paths
    .filter((path) => /projects\/stand-in\/.*\.jsonl$/.test(path))
    .map((path) => {
      const lines = readFileSync(join(directory, path), "utf8").split("\n").slice(0, -1);
      const records = lines.map((line) => JSON.parse(line));
      return {
        id: basename(path, ".jsonl"),
        messages: records.filter(({ type }) => type === "user").map(({ message }): string => message.content),
        dialogAnswers: records.filter(({ type }) => type === "dialog-answer").map(({ answer }): string => answer),
      };
    });
}
