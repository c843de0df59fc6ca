#!/bin/sh
# Builds a released commit, and runs test/upgrade, in which this checkout takes over the runs that it started.
set -eu
cd "$(dirname "$0")/.."
released=$(mktemp -d /tmp/crew-released-XXXXXX)
trap 'rm -rf --one-file-system "$released"' EXIT
git archive "${1:-c39f76d}" | tar -x -C "$released"
(cd "$released" && npm ci --no-audit --no-fund --loglevel=error)
RELEASED_CREW=$released/bin/crew.js npx vitest run test/upgrade
