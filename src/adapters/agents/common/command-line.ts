import { basename } from "node:path/posix";
import { parse } from "shell-quote";
import type { CrewError } from "../../../domain/errors.ts";
import { badInput } from "../../../domain/errors.ts";
import type { Environment, HostFacts } from "../../../domain/host.ts";
import { expandHome } from "../../../os/paths.ts";

/** What a model's `cmd` runs. */
export interface CommandLine {
  /** Shell text to which arguments can be appended. It expects `WORKTREE_VARIABLE` to be set. */
  text: string;
  /** The program's file name or, after a package runner, the package's name. */
  name: string;
  /** What the shell must find: each prefix, and the program unless a package runner fetches it. */
  programs: string[];
  /** The user's own arguments to the program. */
  args: string[];
  /** The host's variables, with those that the text sets. */
  env: Environment;
  /** The names of the variables that the text reads. */
  variables: string[];
}

export const WORKTREE_VARIABLE = "crew_worktree";

interface Prefix {
  /** Options whose value is the next word. */
  valued?: RegExp;
  subcommand?: RegExp;
  runsPackage?: boolean;
}

const PACKAGE_RUNNER: Prefix = { valued: /^(-p|--package|--registry|--cache)$/, runsPackage: true };
const PREFIXES = new Map<string, Prefix>(
  Object.entries({
    env: { valued: /^(-u|-C|--unset|--chdir)$/ },
    exec: {},
    command: {},
    nohup: {},
    nice: { valued: /^-n$/ },
    caffeinate: { valued: /^-[tw]$/ },
    safehouse: { valued: /^--(enable|env-pass|add-dirs|add-dirs-ro|workdir|append-profile|output)$/ },
    npx: PACKAGE_RUNNER,
    bunx: PACKAGE_RUNNER,
    pnpx: PACKAGE_RUNNER,
    npm: { ...PACKAGE_RUNNER, subcommand: /^(exec|x)$/ },
    bun: { ...PACKAGE_RUNNER, subcommand: /^x$/ },
    pnpm: { ...PACKAGE_RUNNER, subcommand: /^(dlx|exec)$/ },
    yarn: { ...PACKAGE_RUNNER, subcommand: /^dlx$/ },
  }),
);
/** These run whatever follows their `--`. */
const LAUNCHERS = /^(mise|op|doppler|aws-vault|dotenv|dotenvx|infisical)$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const TOKEN = /\{\{\s*(?:worktree|sandbox)\s*\}\}|\$\(|[\s\S]/g;

/**
 * Follows the shell's quoting, so that `{{worktree}}` becomes a variable that stays one word wherever it stands.
 * Comments go, since they would swallow the prompt. `flat` has `;` for line breaks, which shell-quote overlooks.
 */
function fillPlaceholders(cmd: string): { text: string; flat: string } {
  const open: string[] = [];
  let text = "";
  let flat = "";
  let escaped = false;
  let inComment = false;
  for (const [token] of cmd.replaceAll("\r\n", "\n").trim().matchAll(TOKEN)) {
    const within = open.at(-1);
    const quoted = within === "'" || within === '"';
    inComment = inComment ? token !== "\n" : token === "#" && !quoted && !escaped && /^$|\s/.test(text.slice(-1));
    if (inComment) continue;
    let piece = token;
    if (token.startsWith("{{")) {
      const value = `\${${WORKTREE_VARIABLE}}`;
      piece = token.includes("sandbox") ? "" : within === '"' ? value : within === "'" ? `'"${value}"'` : `"${value}"`;
    } else if (!escaped) {
      if (token === within) open.pop();
      else if (token === "$(" && within !== "'") open.push(")");
      else if (!quoted && (token === "'" || token === '"')) open.push(token);
    }
    text += piece;
    if (token === "\n" && escaped) flat = flat.slice(0, -1);
    else flat += token === "\n" && !quoted ? ";" : piece;
    escaped = !escaped && token === "\\" && within !== "'";
  }
  if (open.length > 0) throw invalid(cmd, `lacks a closing ${open.at(-1)}`);
  const trimEnd = (line: string): string => line.trimEnd().replace(/(?<!\\);$/, "");
  return { text: trimEnd(text), flat: trimEnd(flat) };
}

function invalid(cmd: string, problem: string): CrewError {
  return badInput(
    `The agent command \`${cmd}\` ${problem}`,
    "Correct its `cmd` under models.definitions in the config.",
  );
}

/** The words of the last simple command, which is the one that gets the prompt. */
function lastCommand(flat: string, lookUp: (name: string) => string): string[] {
  // What `${A:-b}` or `$(c)` yields is not known before it runs.
  const plain = flat.replace(/\$\{(\w+)[^\w}][^}]*\}/g, "${$1}").replace(/\$\([^()]*\)/g, "_");
  let words: string[] = [];
  for (const entry of parse(plain, lookUp)) {
    if (typeof entry === "string") words.push(entry);
    else if ("pattern" in entry) words.push(entry.pattern);
    else if ("op" in entry && /^(;|&&?|\|\|?)$/.test(entry.op)) words = [];
  }
  return words;
}

export function readCommandLine(cmd: string, host: Pick<HostFacts, "env" | "home">): CommandLine {
  const { text, flat } = fillPlaceholders(cmd);
  const variables = [...text.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = ""]) => name);
  const words = lastCommand(flat, (name) => (name === WORKTREE_VARIABLE ? "." : (host.env[name] ?? "")));
  const env = { ...host.env };
  const programs: string[] = [];
  let prefix: Prefix | undefined;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, variable, value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (variable !== undefined) {
      env[variable] = expandHome(value, host.home);
    } else if (prefix !== undefined && word.startsWith("-")) {
      if (prefix.valued?.test(word)) words.shift();
    } else if (prefix?.runsPackage) {
      return { text, name: word.replace(/(?<=.)@.*$/, ""), programs, args: words, env, variables };
    } else {
      const name = basename(word);
      programs.push(expandHome(word, host.home));
      prefix = PREFIXES.get(name);
      if (LAUNCHERS.test(name) && words.includes("--")) {
        words.splice(0, words.indexOf("--") + 1);
      } else if (prefix === undefined || prefix.subcommand?.test(words[0] ?? "") === false) {
        return { text, name, programs, args: words, env, variables };
      } else if (prefix.subcommand !== undefined) {
        words.shift();
      }
    }
  }
  if (/\S/.test(text) && !/[&|]$/.test(text) && programs.length > 0) {
    return { text, name: basename(programs.at(-1) ?? ""), programs, args: [], env, variables };
  }
  throw invalid(cmd, "does not end in a program to give the prompt to");
}

export function hasOption(line: CommandLine, ...names: string[]): boolean {
  return line.args.some((arg) => names.includes(arg.split("=")[0] ?? ""));
}

/** `args`, unless the user's command already has the first of them, or one of `others`. */
export function unlessGiven(line: CommandLine, args: string[], ...others: string[]): string[] {
  return hasOption(line, args[0] ?? "", ...others) ? [] : args;
}

/** The user's text with one of its assignments disarmed, so that crew's value for the variable holds. */
export function withoutAssignment(line: CommandLine, variable: string): CommandLine {
  return { ...line, text: line.text.replace(new RegExp(`(?<![\\w$])${variable}=`, "g"), `CREW_USER_${variable}=`) };
}
