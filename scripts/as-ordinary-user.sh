#!/bin/sh
# Runs a command as an ordinary user, since root passes checks of permissions that users' machines enforce.
# For root, that is the account crew-ci, in a copy of the checkout: the checkout keeps its owner, and may be somewhere
# that only root can enter. Anyone else runs the command as they are.
set -eu
cd "$(dirname "$0")/.."
[ "$(id -u)" = 0 ] || exec "$@"

user=crew-ci
PATH=$PATH:/usr/sbin:/sbin
# The tests' sshd runs each command through the account's shell.
id "$user" >/dev/null 2>&1 || useradd --no-create-home --user-group --shell /bin/bash "$user"
as_user() { setpriv --reuid="$user" --regid="$user" --clear-groups "$@"; }

scratch=$(mktemp -d /tmp/crew-ci-XXXXXX)
trap 'rm -rf --one-file-system "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
mkdir "$scratch/home" "$scratch/checkout"
# -H also copies a node_modules that is a link.
find . -mindepth 1 -maxdepth 1 -exec cp -aH -t "$scratch/checkout" {} +
# Installing is root's job, as only root's environment may know the way to a registry.
sh "$scratch/checkout/scripts/setup-packages.sh" --installed

node=$(node -p process.execPath)
npm=$(readlink -f "$(command -v npm)")
tools=$(dirname "$node"):$(dirname "$(command -v npm)")
if ! as_user test -x "$node" || ! as_user test -x "$npm"; then
  tools=$scratch/node/bin
  mkdir -p "$tools" "$scratch/node/lib/node_modules"
  cp "$node" "$tools/node"
  cp -aL "${npm%/bin/*}" "$scratch/node/lib/node_modules/npm"
  for program in npm npx; do ln -s "../lib/node_modules/npm/bin/$program-cli.js" "$tools/$program"; done
fi
chown -hR "$user:" "$scratch"

cd "$scratch/checkout"
as_user env -i PATH="$tools:/usr/local/bin:/usr/bin:/bin" HOME="$scratch/home" USER="$user" LANG=C.UTF-8 \
  NO_COLOR="${NO_COLOR:-}" CI="${CI:-}" npm_config_offline=true npm_config_update_notifier=false "$@"
