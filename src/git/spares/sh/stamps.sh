# Library: whether the spare that has been read suits `commit` and this machine. Arguments are the `copy` patterns.
: "${clone?}" "${commit?}" "${settings?}"
. ../../sh/copy.sh
. ./spare.sh

# The boot counts, since a power cut may have lost files that looked written.
checkout_stamp() {
  {
    in_clone config --get-regexp '^(core\.(autocrlf|eol|symlinks|filemode|attributesfile)|filter\..*)$'
    [ ! -f "$clone/.git/info/attributes" ] || cat "$clone/.git/info/attributes"
    if read -r boot </proc/sys/kernel/random/boot_id; then say "$boot"; else sysctl -n kern.bootsessionuuid; fi
  } 2>/dev/null | cksum
}
install_stamp() (
  cd "$clone" || exit
  {
    say "$settings"
    [ $# = 0 ] || copies_stamp at_clone "$@"
    set --
    for tool in node npm pnpm yarn bun python python3 uv poetry pdm pipenv cargo go ruby bundle php composer mix java cc; do
      command -v "$tool"
    done | {
      while IFS= read -r program; do set -- "$@" "$program"; done
      # Inode, size and time, but not the path: a version manager may give each shell its own.
      # shellcheck disable=SC2012 # Only ls gives these alike on Linux and macOS.
      LC_ALL=C TZ=UTC ls -dLin /bin/sh "$@" | awk '{ print $1, $6, $7, $8, $9 }' | sort -n
    }
    # What picks the version behind a manager's shim, and npm's settings.
    cd "$HOME" && cksum .npmrc .tool-versions .config/mise/config.toml .volta/tools/user/platform.json .nodenv/version \
      .pyenv/version .rbenv/version .rustup/settings.toml
    say "$PYENV_VERSION $RBENV_VERSION $RUSTUP_TOOLCHAIN"
  } 2>/dev/null | cksum
)
# Takes names, which count in any folder.
is_unchanged() {
  [ "$made_from" != "$commit" ] || return 0
  for name; do shift; set -- "$@" ":(glob)**/$name"; done
  in_clone diff-tree -r --quiet "$made_from" "$commit" -- "$@" 2>/dev/null
}
# With other attributes, files that did not change would be checked out differently.
checkout_fits() { [ "$its_checkout" = "$(checkout_stamp)" ] && is_unchanged .gitattributes .gitmodules .lfsconfig; }
# People sweep their disks for node_modules and the like.
has_outputs() {
  while IFS= read -r output; do exists "$room/files/$output" || return; done <"$spare/outputs"
}
install_fits() {
  has_outputs && is_unchanged package.json package.json5 package.yaml package-lock.json npm-shrinkwrap.json 'pnpm-*.yaml' \
    '.pnpmfile.*' bun.lockb bunfig.toml 'deno.json*' .npmrc '.yarnrc*' '.yarn/**' binding.gyp '*.prisma' 'prisma.config.*' \
    '.puppeteerrc*' 'puppeteer.config.*' '*.lock' '*.lockfile' '*.patch' '*.diff' 'patches/**' '*.tgz' '*.whl' \
    pyproject.toml setup.py setup.cfg Pipfile '*requirements*.txt' 'requirements/**' 'constraints*.txt' uv.toml poetry.toml \
    pdm.toml pip.conf 'environment.y*ml' Cargo.toml '.cargo/**' 'rust-toolchain*' go.mod go.sum 'go.work*' Gemfile \
    '*.gemspec' '.bundle/**' composer.json mix.exs pom.xml '*.gradle' '*.gradle.kts' \
    .nvmrc '.*-version' .tool-versions '*mise*.toml' && [ "$its_install" = "$(install_stamp "$@")" ]
}
