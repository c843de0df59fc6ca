import type { Command, Environment } from "../domain/host.ts";
import { execScript, quote } from "../os/shell.ts";
import { NO_WINDOW } from "../wiring.ts";

/** What `ssh` and `sprite` need of this process's variables, since a terminal has only its server's. */
const CARRIED = /^(PATH|HOME|SSH_AUTH_SOCK|KRB5CCNAME|SPRITES?_\w+|AWS_(PROFILE|REGION)|(https?|all|no)_proxy)$/i;

export interface WindowContent {
  runner: string;
  env: Environment;
  show: Command;
  forward: Command | undefined;
  /** Connects only when a person asks, so that the runner can sleep. */
  onRequest: boolean;
}

/** What a local terminal runs to show a run on a runner, through any number of cut links. */
export function windowScript({ runner, env, show, forward, onRequest }: WindowContent): string {
  const carried = Object.fromEntries(Object.entries(env).filter(([name]) => CARRIED.test(name)));
  const inSubshell = (command: Command): string => `(\n${execScript({ ...command, env: carried })})`;
  // Not at once: sshd turns connections away while ten are still logging in.
  const forwarding = `forward() {
  trap 'kill $! 2>/dev/null; exit' HUP TERM
  pause=3
  while sleep $pause & wait $! && kill -0 $$; do
    ${forward && inSubshell(forward)} &
    wait $!
    pause=15
  done
}
forward </dev/null >/dev/null 2>&1 &
forwarder=$!
trap 'kill $forwarder' EXIT`;
  return `#!/bin/sh
runner=${quote(runner)}
${onRequest ? `echo "Nothing is at work here, so $runner may sleep. Press Enter to see this run's terminal."\nread -r _ || exit` : ""}
${forward ? forwarding : ""}
pause=1
while :; do
  began=$(date +%s)
  ${inSubshell(show)}
  if [ $? = ${NO_WINDOW} ]; then echo "This run no longer has a terminal on $runner."; exit; fi
  # A client that is cut off leaves the mouse and the other screen switched on.
  printf '\\033[?1000l\\033[?1002l\\033[?1003l\\033[?1006l\\033[?1049l\\033[?25h\\n'
  [ $(($(date +%s) - began)) -lt 30 ] || pause=1
  echo "The link to $runner is down. The agent carries on there. Trying again in $pause s."
  sleep $pause
  [ $pause -ge 16 ] || pause=$((pause * 2))
done
`;
}
