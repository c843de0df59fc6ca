#!/bin/sh
# Installs what `npm start` or `npm test` lacks. Usage: setup.sh start|test
set -eu
scripts=$(dirname "$0")

sh "$scripts/setup-packages.sh"

essential="git tmux ps"
sandbox=
tests="fish zsh sshd ssh git-lfs git-crypt gpg gpg-agent redis-server curl gh chromium shellcheck python3-venv"
if [ "$(uname -s)" = Linux ]; then
  sandbox="bwrap socat"
  tests="$tests ip systemd-analyze unshare nsenter"
fi

if [ "$1" = test ]; then
  sh "$scripts/setup-tools.sh" $essential $sandbox $tests
elif ! sh "$scripts/setup-tools.sh" $essential $sandbox; then
  for program in $essential; do command -v "$program" >/dev/null || exit 1; done
  echo "Going on without the sandbox's tools: the demo's scripted agent can do without them." >&2
fi
