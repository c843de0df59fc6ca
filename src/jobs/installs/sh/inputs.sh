# Library: what an install's result depends on. Arguments are the `copy` patterns.
: "${settings?}" "${commit?}" "${kind?}" "${names_run?}"
. ../../../git/sh/copy.sh

machine=''
machine_stamp() (
  cd "$clone" || exit
  say "$settings $PYENV_VERSION $RBENV_VERSION $RUSTUP_TOOLCHAIN"
  [ $# = 0 ] || copies_stamp "$@"
  [ ! -f "$git_dir/info/sparse-checkout" ] || cat "$git_dir/info/sparse-checkout"
  for tool in bwrap node npm pnpm yarn bun python python3 uv poetry pdm pipenv cargo go ruby bundle php composer mix java cc; do
    command -v "$tool"
  done | {
    set --
    while IFS= read -r program; do set -- "$@" "$program"; done
    # Inode, size and time, but not the path: a version manager may give each shell its own.
    # shellcheck disable=SC2012 # Only ls gives these alike on Linux and macOS.
    LC_ALL=C TZ=UTC ls -dLin /bin/sh "$@" | awk '{ print $1, $6, $7, $8, $9 }' | sort -n
  }
  # What picks the version behind a manager's shim, and the managers' settings.
  cd "$HOME" && cksum .npmrc .yarnrc .yarnrc.yml .tool-versions .config/mise/config.toml .volta/tools/user/platform.json \
    .nodenv/version .pyenv/version .rbenv/version .rustup/settings.toml .bunfig.toml .pip/pip.conf .cargo/config.toml \
    .config/pnpm/rc .config/pnpm/config.yaml .config/pip/pip.conf .config/uv/uv.toml .config/go/env "$git_dir/info/sparse-checkout"
  return 0
) 2>/dev/null

manifests='package\.(json5?|yaml)|package-lock\.json|npm-shrinkwrap\.json|pnpm-[^/]*\.yaml|bun\.lockb|bunfig\.toml|deno\.jsonc?'
manifests="$manifests|pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*(requirements|constraints)[^/]*\.txt|environment\.ya?ml"
manifests="$manifests|Cargo\.toml|go\.(mod|sum|work[^/]*)|Gemfile|composer\.json|mix\.exs|pom\.xml|binding\.gyp"
tools='\.(npmrc|nvmrc|tool-versions|gitattributes|gitmodules|[^/]*-version)|(uv|poetry|pdm|[^/]*mise[^/]*)\.toml|pip\.conf'
tools="$tools|(\.pnpmfile|\.yarnrc|\.puppeteerrc|puppeteer\.config|prisma\.config|rust-toolchain)[^/]*"
endings='[^/]*\.(lock|lockfile|patch|diff|tgz|whl|prisma|gemspec|gradle|gradle\.kts)'
folders='(\.yarn|patches|requirements|\.cargo|\.bundle)/.*'
# Of the commit $1: its manifests, lockfiles and tool settings in any folder, and its submodules.
list_inputs() {
  say "$machine"
  in_clone ls-tree -r "$1" | LC_ALL=C grep -E "^160000|[	/]\"?($manifests|$tools|$endings|$folders)\"?\$"
}
inputs_of() { list_inputs "$1" | in_clone hash-object --stdin; }
# The same, but for what Node's manifests and lockfiles say.
setting_of() {
  list_inputs "$1" | sed -E 's/^[^	]*(	(.*\/)?(package\.json|package-lock\.json|pnpm-lock\.yaml))$/\1/' | in_clone hash-object --stdin
}

commit_has() { pattern=$1; shift; in_clone grep -qE "$pattern" "$commit" -- "$@"; }
# Sets `holds` to what the base's install is good for: any commit with its inputs (`whole`), as a start for such a
# commit's own install (`warm`), or only its own commit (`exact`). Sets `repeat` if each worktree must run it besides.
# shellcheck disable=SC2034 # It sets these for its caller.
judge_install() {
  holds=whole repeat=''
  scripts='"((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)"[[:space:]]*:[[:space:]]*"'
  if [ "$kind" = other ] || commit_has '"(file:|portal:)|"injected"' ':(glob)**/package.json' ||
    commit_has '[iI]nject.?[wW]orkspace|install-links' .npmrc pnpm-workspace.yaml; then holds=exact
  elif [ "$kind" = repeatable ] || commit_has "$scripts" ':(glob)**/package.json' ||
    commit_has '"bin"[[:space:]]*:' ':(glob)*/**/package.json' ||
    commit_has . ':(glob)**/binding.gyp' '.pnpmfile.*' ':(glob)**/package.yaml' ':(glob)**/package.json5'; then holds=warm
  fi
  [ "$holds" != whole ] && { [ -n "$names_run" ] || commit_has 'CREW_(TICKET|PORT)' . ':!.crew.yaml' ':!*.md'; } && repeat=yes
  return 0
}
