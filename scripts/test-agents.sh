#!/bin/sh
# Runs test/real-agents against the real agent CLIs, as a non-root user whose only network is loopback.
# Arguments go to vitest. CREW_TEST_AGENTS_CACHE says where their packages are kept.
set -eu

packages="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
@github/copilot@1.0.102"
nobody=65534

cd "$(dirname "$0")/.."
if [ "$(uname)" != Linux ]; then
  echo "test:agents needs Linux, for its network namespace." >&2
  exit 1
fi
for program in unshare setpriv ip bwrap tmux; do
  PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null || {
    echo "test:agents needs $program. Install util-linux, iproute2, bubblewrap and tmux." >&2
    exit 1
  }
done

if [ "$(id -u)" = 0 ]; then default_cache=/var/cache; else default_cache=${XDG_CACHE_HOME:-$HOME/.cache}; fi
cache=${CREW_TEST_AGENTS_CACHE:-$default_cache/groundcrew-test-agents}/$(echo "$packages" | cksum | cut -d ' ' -f 1)
if [ ! -e "$cache/installed" ]; then
  (
    umask 022
    mkdir -p "$cache"
    # No install script runs while there is a network.
    # shellcheck disable=SC2086 # A list.
    npm install --prefix "$cache" --ignore-scripts --no-audit --no-fund --loglevel=error $packages
    # These scripts only put a binary in place.
    for script in @anthropic-ai/claude-code/install.cjs opencode-ai/postinstall.mjs; do
      unshare --map-root-user --net env -i PATH="$PATH" HOME="$cache" node "$cache/node_modules/$script"
    done
    : >"$cache/installed"
  )
fi

npm run --silent build

scratch=$(mktemp -d /tmp/crew-agents-XXXXXX)
trap 'rm -rf --one-file-system "$scratch"' EXIT
if [ "$(id -u)" = 0 ]; then
  chown "$nobody:$nobody" "$scratch"
  # The checkout may be somewhere that only root can enter.
  mkdir "$scratch/checkout"
  enter="unshare --net --mount"
  arrive='mount --rbind . "$HOME/checkout" && cd "$HOME/checkout"'
  drop="setpriv --reuid=$nobody --regid=$nobody --clear-groups"
else
  enter="unshare --map-current-user --keep-caps --net"
  arrive=true
  drop="setpriv --inh-caps=-all --ambient-caps=-all"
fi

# shellcheck disable=SC2086
env -i PATH="$(dirname "$(command -v node)"):/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin" \
  HOME="$scratch" LANG=C.UTF-8 NO_COLOR="${NO_COLOR:-}" CI="${CI:-}" REAL_AGENTS_BIN="$cache/node_modules/.bin" \
  $enter sh -c "$arrive"' && ip link set lo up && exec "$@"' sh \
  $drop node node_modules/vitest/vitest.mjs run --config vitest.agents.config.ts --configLoader runner "$@"
