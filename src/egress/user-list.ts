import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { badInput } from "../domain/errors.ts";
import { readIfPresent } from "../os/files.ts";
import { oneLine } from "../os/text.ts";
import { normalizeRule, parseRules } from "./rules.ts";
import { allowedPorts, userListPath } from "./settings.ts";

function ruleFrom(typed: string, env: NodeJS.ProcessEnv): string {
  const [, host = "", port] = /^(?:[a-z+]+:\/\/)?(?:[^/@]*@)?([^/?#]*?)(?::(\d+))?(?:[/?#].*)?$/i.exec(typed) ?? [];
  const isRange = /^[\d.:a-f]+\/\d+$/i.test(typed);
  const rule = normalizeRule(typed) ?? (isRange ? undefined : normalizeRule(host));
  if (rule === undefined) {
    throw badInput(
      `"${oneLine(typed)}" is not a host`,
      "Give a host such as example.com, '*.example.com' for its subdomains, or a URL.",
    );
  }
  const ports = allowedPorts(env);
  if (normalizeRule(typed) === undefined && port !== undefined && !ports.includes(Number(port))) {
    throw badInput(
      `A rule names no port, and port ${port} is not allowed`,
      `Set CLEARANCE_ALLOW_PORTS=${[...ports, port].join(",")} wherever crew runs, and try again.`,
    );
  }
  return rule;
}

/** Adds to the user's own list, which the proxy reads again for the next request. */
export function allowHost(
  typed: string,
  { dryRun, env = process.env }: { dryRun: boolean; env?: NodeJS.ProcessEnv },
): { rule: string; file: string; added: boolean } {
  const rule = ruleFrom(typed.trim(), env);
  const file = userListPath(env);
  const text = readIfPresent(file) ?? "";
  const added = !parseRules(text, file).rules.includes(rule);
  if (added && !dryRun) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${rule}\n`);
  }
  return { rule, file, added };
}
