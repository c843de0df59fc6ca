#!/bin/sh
# Installs the npm packages when they are missing or the lockfile has changed.
# With --installed, npm is the caller and has normally installed them already.
set -eu
cd "$(dirname "$0")/.."

# A link is somebody else's folder, which `npm ci` would empty.
[ -L node_modules ] && exit 0

stamp=node_modules/.crew-lockfile
wanted=$(cat package-lock.json 2>/dev/null | cksum)
if [ ! -x node_modules/.bin/esbuild ] || { [ "${1:-}" != --installed ] && [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; }; then
  # `npm install -g <git URL>` hands its global setting down, and so leaves the clone without the build's tools.
  npm ci --global=false --location=project --prefix "$PWD" --include=dev --dry-run=false --ignore-scripts --no-audit --no-fund >&2
fi
echo "$wanted" >"$stamp"
