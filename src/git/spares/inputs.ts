import { createHash } from "node:crypto";
import type { RepositorySettings } from "../../domain/worktree.ts";
import { shellLine } from "../../os/shell.ts";
import { sh } from "../script.ts";

/** What an install reads, in any folder. */
const INSTALL_INPUTS = `
  package.json package.json5 package.yaml package-lock.json npm-shrinkwrap.json pnpm-*.yaml .pnpmfile.* bun.lockb
  bunfig.toml deno.json* .npmrc .yarnrc* .yarn/** binding.gyp *.prisma prisma.config.* .puppeteerrc* puppeteer.config.*
  *.lock *.lockfile *.patch *.diff patches/** *.tgz *.whl
  pyproject.toml setup.py setup.cfg Pipfile *requirements*.txt requirements/** constraints*.txt uv.toml poetry.toml
  pdm.toml pip.conf environment.y*ml Cargo.toml .cargo/** rust-toolchain* go.mod go.sum go.work* Gemfile *.gemspec
  .bundle/** composer.json mix.exs pom.xml *.gradle *.gradle.kts
  .nvmrc .*-version .tool-versions *mise*.toml`;

/** With other attributes, files that did not change would be checked out differently. */
const CHECKOUT_INPUTS = ".gitattributes .gitmodules .lfsconfig";

const TOOLS =
  "node npm pnpm yarn bun python python3 uv poetry pdm pipenv cargo go ruby bundle php composer mix java cc";

/** Under HOME: what picks the version behind a manager's shim, and npm's settings. */
const TOOL_SETTINGS = `.npmrc .tool-versions .config/mise/config.toml .volta/tools/user/platform.json .nodenv/version
  .pyenv/version .rbenv/version .rustup/settings.toml`;

const words = (text: string): string[] => text.trim().split(/\s+/);
const anywhere = (names: string): string => shellLine(words(names).map((name) => `:(glob)**/${name}`));
const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The directory of one clone's spares. */
export function shelfOf(stateDir: string, clone: string): string {
  return `${stateDir}/spares/${digest(clone)}`;
}

export function settingsStamp({ install, copy }: RepositorySettings, environment: string): string {
  return digest(JSON.stringify([install, copy, environment]));
}

/**
 * A spare's `ready` file is written last. Its first line is the commit, what the spare holds and its kilobytes; the
 * next two are the stamps. It holds a `checkout`, a `warm` install that must run again, or a `whole` one.
 * The functions' arguments are the `copy` patterns.
 */
export const SPARE_FUNCTIONS = sh`
# The boot counts, since a power cut may have lost files that looked written.
checkout_stamp() {
  {
    in_clone config --get-regexp '^(core\.(autocrlf|eol|symlinks|filemode|attributesfile)|filter\..*)$'
    [ ! -f "$common/info/attributes" ] || cat "$common/info/attributes"
    if read -r boot </proc/sys/kernel/random/boot_id; then say "$boot"; else sysctl -n kern.bootsessionuuid; fi
  } 2>/dev/null | cksum
}
copies_stamp() { for pattern; do list_copies "$pattern" | xargs -0 cksum; done 2>/dev/null | cksum; }
install_stamp() (
  cd "$clone" || exit
  {
    say "$settings"
    [ $# = 0 ] || copies_stamp "$@"
    set --
    for tool in ${TOOLS}; do command -v "$tool"; done | {
      while IFS= read -r program; do set -- "$@" "$program"; done
      # Inode, size and time, but not the path: a version manager may give each shell its own.
      LC_ALL=C TZ=UTC ls -dLin /bin/sh "$@" | awk '{ print $1, $6, $7, $8, $9 }' | sort -n
    }
    cd "$HOME" && cksum ${shellLine(words(TOOL_SETTINGS))}
    say "$PYENV_VERSION $RBENV_VERSION $RUSTUP_TOOLCHAIN"
  } 2>/dev/null | cksum
)
is_unchanged() { [ "$made_from" = "$commit" ] || in_clone diff-tree -r --quiet "$made_from" "$commit" -- "$@" 2>/dev/null; }
read_spare() { { read -r made_from holds kilobytes && read -r its_checkout && read -r its_install; } 2>/dev/null <"$spare/ready"; }
checkout_fits() { [ "$its_checkout" = "$(checkout_stamp)" ] && is_unchanged ${anywhere(CHECKOUT_INPUTS)}; }
# People sweep their disks for node_modules and the like.
has_outputs() {
  while IFS= read -r output; do exists "$room/files/$output" || return; done <"$spare/outputs"
}
install_fits() { has_outputs && is_unchanged ${anywhere(INSTALL_INPUTS)} && [ "$its_install" = "$(install_stamp "$@")" ]; }

# Only one process can make the file. Emptying the other keeps the spare from looking ready while it is deleted.
claim_spare() {
  [ -s "$spare/ready" ] || return
  set -C
  { echo $$ >"$spare/taken"; } 2>/dev/null
  claimed=$?
  set +C
  [ $claimed = 0 ] && read_spare && true >"$spare/ready"
}
find_room() { room=$spare; [ ! -s "$spare/room" ] || IFS= read -r room <"$spare/room"; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_plain_path() { case $1 in *[!A-Za-z0-9_./+-]*) return 1 ;; esac; }
is_cache() { case \${1##*/} in .cache | .npm | .yarn | .bun | .cargo | .m2 | .gradle | go) return ;; esac; return 1; }

set_aside() { count=$((count + 1)); ! exists "$1" || mv "$1" "$2/stripped/$count"; }
# Takes out all that the install made but its downloads, by renaming, which is quick.
strip_install() {
  mkdir -p "$room/stripped" "$spare/stripped" || return
  count=0
  while IFS= read -r output; do
    set_aside "$room/files/\${output%/}" "$room" || return
  done <"$spare/outputs"
  for output in "$spare/home"/* "$spare/home"/.[!.]*; do
    is_cache "$output" || set_aside "$output" "$spare" || return
  done
  true >"$spare/outputs" && true >"$spare/naming-files" && true >"$spare/naming-links"
}
`;
