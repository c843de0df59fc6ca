import { randomUUID } from "node:crypto";
import pMemoize from "p-memoize";
import type { Check } from "../../../domain/check.ts";
import type { Command, Host, HostFacts } from "../../../domain/host.ts";
import type { GitSource, Runner } from "../../../domain/runner.ts";
import { execScript, quote, scriptCommand, shellCommand, shellLine } from "../../../os/shell.ts";
import { claimDirectory, readFile, runScript, writeFiles } from "./calls.ts";
import { gatherFacts } from "./facts.ts";
import gitBridge from "./sh/git-bridge.sh";
import { RemoteShell } from "./shell.ts";
import type { Transport } from "./transport.ts";

function scriptFor(facts: HostFacts, command: Command): string {
  return execScript(command.cleanEnv ? command : { ...command, env: { ...facts.env, ...command.env } });
}

/** The part of the login environment that finds programs and the tmux server, and is fit to be an argument. */
function withSearchPaths(facts: HostFacts, command: Command): string {
  const shown = Object.entries(facts.env).filter(([name]) => /^(PATH|TMUX_TMPDIR|LANG)$/.test(name));
  return execScript({ ...command, env: Object.fromEntries(shown) });
}

function interactive(transport: Transport, facts: HostFacts, command: Command): Command {
  if (!command.cleanEnv && Object.keys(command.env ?? {}).length === 0) {
    return { argv: transport.argv(withSearchPaths(facts, command), { terminal: true }) };
  }
  // The terminal takes the input, so the variables go ahead on a link of their own, into a file that removes itself.
  const file = quote(`${facts.secretDir}/${randomUUID()}`);
  const stage = transport.argv(`umask 077; ${claimDirectory(facts.secretDir)} && cat >${file}`, { terminal: false });
  const start = transport.argv(`exec ${command.cleanEnv ? 'env -i TERM="$TERM" ' : ""}/bin/sh ${file}`, {
    terminal: true,
  });
  const { TERM: _, ...env } = facts.env;
  return {
    ...shellCommand(`printf %s "$CREW_SCRIPT" | ${shellLine(stage)} >/dev/null && exec ${shellLine(start)}`),
    env: { CREW_SCRIPT: `rm -f ${file}\n${scriptFor({ ...facts, env }, command)}` },
  };
}

function gitSource(transport: Transport, facts: HostFacts, path: string): GitSource {
  const serve = `echo; echo crew-git; PATH=${quote(facts.env.PATH ?? "")}; eval "$(printf %s "$1" | base64 -d)"`;
  const bridge = scriptCommand(gitBridge, { connect: shellLine(transport.argv(serve, { terminal: false })) });
  return { url: `runner:${path}`, env: { GIT_SSH_COMMAND: shellLine(bridge.argv), GIT_SSH_VARIANT: "simple" } };
}

/** What every provider does in the same way. */
export function reachThrough(
  transport: Transport,
): Pick<Runner, "connect" | "isLinked" | "close" | "check" | "gitSource"> {
  const shell = new RemoteShell(transport);
  const connect = pMemoize(async (): Promise<Host> => {
    const facts = await gatherFacts(shell, transport.name);
    return {
      ...facts,
      exec: (command, options) => runScript(shell, scriptFor(facts, command), options),
      interactive: (command) => interactive(transport, facts, command),
      read: (path, options) => readFile(shell, path, options, transport.maxReadBytes),
      write: (files) => writeFiles(shell, facts, files),
    };
  });
  return {
    connect,
    isLinked: () => shell.isOpen,
    close: () => shell.close(),
    async check(): Promise<Check[]> {
      const { name, user, platform, arch } = await connect();
      return [{ name: `runner ${name}`, result: "pass", detail: `answers as ${user} (${platform}, ${arch})` }];
    },
    gitSource: async (path) => gitSource(transport, await connect(), path),
  };
}
