import { quote } from "../../os/shell.ts";
import { LISTING_FUNCTIONS } from "../leftovers/listing.ts";
import { sh } from "../script.ts";
import { COPY_FUNCTIONS } from "../scripts/copy.ts";
import { DELETE_FUNCTIONS } from "../scripts/delete.ts";
import { STORE_FUNCTIONS } from "../scripts/store.ts";
import { SPARE_FUNCTIONS } from "./inputs.ts";

const PRELUDE = sh`${DELETE_FUNCTIONS}${COPY_FUNCTIONS}${SPARE_FUNCTIONS}
common=$clone/.git
find_room
`;

/** The clone's git directory with an index of the spare's own, so that the clone has no record of it. */
const IN_SPARE = sh`
in_spare() {
  GIT_INDEX_FILE=$spare/index git --git-dir="$common" --work-tree="$room/files" -C "$room/files" \
    -c core.sparseCheckout=false -c index.sparse=false -c core.untrackedCache=false "$@"
}
git_stamp() { (cd "$spare/git" && find . -type f ! -name index -exec cksum {} + | sort | cksum); }
own_copies_stamp() (
  list_copies() { in_spare ls-files -z --others --exclude="$(unsearched "$1")" -- ":(glob)$1"; }
  cd "$room/files" && copies_stamp "$@"
)
`;

/** Scripts that run on install, and dependencies that are folders of the repository. */
const READS_SOURCES =
  '"((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)"[[:space:]]*:[[:space:]]*"|"(file:|portal:|\\.\\.?/[^"]*\\.tgz)|"injected"';

/**
 * The files must be on the clone's file system to be moved in an instant; a hard link shows whether they would be.
 * The install gets a git store that is thrown away afterwards. The arguments are the `copy` patterns.
 */
export const CHECK_OUT = sh`${PRELUDE}${STORE_FUNCTIONS}${IN_SPARE}
give_way $$
need_clone
(umask 077; mkdir -p "$spare/home" "$spare/control") && cd -P "$spare" && spare=$PWD room=$PWD || exit
say "$repository" >repository
probe=\${clone%/*}/.crew-spare-\${spare##*/}
say "$probe" >room
if ln repository "$probe" 2>/dev/null; then rm -f "$probe"
else mkdir -m 700 "$probe" && room=$(cd -P "$probe" && pwd); fi && say "$room" >room || exit
mkdir "$room/files" && touch outputs naming-files naming-links || exit
checkout_stamp >stamps && install_stamp "$@" >>stamps && in_spare read-tree --reset -u "$commit" || exit
say "spare $spare"
say "files $room/files"
# Submodules are checked out at the launch, and an install may need them.
[ -n "$installs" ] && [ ! -f "$room/files/.gitmodules" ] || exit 0

worktree=$room/files store=$spare/git admin=$spare pointer=$room/files/.git new_store=yes
tip=$commit ref=refs/heads/spare marks=none
mkdir -p "$store/objects/info" "$store/objects/pack" "$store/info" "$store/refs/heads" "$store/refs/remotes/$remote" &&
  seed_store && copy_files "$@" >/dev/null && finish_store || exit
git_stamp >git-stamp && own_copies_stamp "$@" >copies-stamp || exit
say "install yes"
cd "$worktree" || exit
in_spare grep -qE ${quote(READS_SOURCES)} -- ':(glob)**/package.json' ||
  in_spare grep -qE '"bin"[[:space:]]*:' -- ':(glob)*/**/package.json' ||
  in_spare grep -qiE 'inject.?workspace' -- .npmrc pnpm-workspace.yaml ||
  [ -n "$(in_spare ls-files -- ':(glob)**/binding.gyp' '.pnpmfile.*' ':(glob)**/package.yaml' ':(glob)**/package.json5')" ] &&
  say "sources yes"
exit 0
`;

const MAX_LEVELS = 12;

/** For `find .`: links that climb out of the tree, and so lead elsewhere once it has moved. */
const CLIMBS_OUT = Array.from(
  { length: MAX_LEVELS },
  (_, level) => `-lname '${"../".repeat(level + 1)}*' ! -path './${"*/".repeat(level + 1)}*'`,
).join(" -o ");

/**
 * Works out what the install left and whether that can move. A file or link that names the spare's path is listed,
 * to be given the worktree's. Any other trace of the path cannot be mended, and then only the downloads are kept.
 * Nothing here follows a link: the install's scripts are not trusted.
 */
export const SEAL = sh`${PRELUDE}${IN_SPARE}${LISTING_FUNCTIONS}
give_way $$
export LC_ALL=C
files=$room/files id=\${spare##*/}
newline='
'
must_run_again() { [ "$holds" != whole ] || holds=warm; }
find_in_install() {
  for place in "$files" "$spare/home"/* "$spare/home"/.[!.]*; do
    is_cache "$place" || ! exists "$place" || find "$place" "$@" || return
  done
}
list_what_names_it() {
  # Python makes these again.
  find_in_install -type f -name '*.pyc' -path '*/__pycache__/*' -exec /bin/sh -c \
    'grep -lF --null -e "$0" -- "$@" | xargs -0 rm -f' "$id" {} + &&
    find_in_install -type f -exec /bin/sh -c 'grep -lF -e "$0" -- "$@"; [ $? -lt 2 ]' "$id" {} + >"$spare/naming-files" &&
    find_in_install -type l -lname "*$id*" >"$spare/naming-links"
}
can_move() {
  [ -z "$(cd "$files" && find . -type l \( ${CLIMBS_OUT} \) -print)" ] && list_what_names_it || return
  [ -s "$spare/naming-files" ] || [ -s "$spare/naming-links" ] || return 0
  is_plain_path "$files" || return
  while IFS= read -r file; do
    tr -d '\0' <"$file" | cmp -s - "$file" && [ -w "\${file%/*}" ] || return
    ! sed "s|$files||g" "$file" | grep -qF -e "$id" || return
  done <"$spare/naming-files"
  while IFS= read -r link; do
    case $(readlink "$link") in "$files" | "$files"/*) ;; *) return 1 ;; esac
  done <"$spare/naming-links"
}

if [ -d "$spare/git" ]; then
  [ -z "$(find "$files" "$spare/home" -name "*$newline*")" ] || refuse "The install made a file with a newline in its name"
  [ "$(git_stamp)" = "$(cat "$spare/git-stamp")" ] || must_run_again
  # Yarn's Plug'n'Play finds its cache by a relative path.
  [ ! -e "$files/.pnp.cjs" ] && [ ! -e "$files/.pnp.js" ] || must_run_again
  delete "$files/.git" "$spare/git" "$spare/control" || exit
  in_spare update-index -q --refresh >/dev/null
  in_spare diff-files --quiet || must_run_again
  in_spare read-tree --reset -u "$commit" || exit
  [ "$(own_copies_stamp "$@")" = "$(cat "$spare/copies-stamp")" ] || holds=checkout
  for pattern; do in_spare clean -fxq -e "$(unsearched "$pattern")" -- ":(glob)$pattern" || exit; done
  in_spare ls-files -z --others --directory | tr '\0' '\n' >"$spare/outputs"
  if [ "$holds" = checkout ] || ! can_move; then
    holds=checkout
    strip_install && delete "$room/stripped" "$spare/stripped" || exit
  else
    (cd "$files" && list_tree spare) | gzip -1 >"$spare/installs"
  fi
fi
# Git reads again every file that is as new as its index, and the launch should not have to.
sleep 1
in_spare update-index -q --refresh --force-write-index >/dev/null || exit
[ "$room" = "$spare" ] && set -- "$spare" || set -- "$spare" "$room"
kilobytes=$(du -sk "$@" | awk '{ sum += $1 } END { print sum }')
{ say "$commit $holds $kilobytes" && cat "$spare/stamps"; } >"$spare/almost" && mv "$spare/almost" "$spare/ready" || exit
say "kilobytes $kilobytes"
`;

export const IS_CURRENT = sh`${PRELUDE}${IN_SPARE}
give_way $$
read_spare && checkout_fits && install_fits "$@" && in_spare diff-files --quiet && date +%s >"$spare/intact"
`;

const IS_TAKEN = sh`
is_taken() {
  [ -f "$spare/taken" ] || return
  if read -r taker <"$spare/taken"; then kill -0 "$taker"; else [ -n "$(find "$spare/taken" -mmin -1)" ]; fi 2>/dev/null
}`;

/** Answers `spare <state> <kilobytes> <shelf>/<id> <repository>`. */
export const LIST = sh`${SPARE_FUNCTIONS}${IS_TAKEN}
for spare in "$shelves"/*/*/; do
  spare=\${spare%/} repository= kilobytes=0
  [ -d "$spare" ] || continue
  { read -r repository <"$spare/repository"; } 2>/dev/null
  if is_taken; then state=taken
  elif [ ! -f "$spare/taken" ] && read_spare; then state=ready
  else
    find_room
    state=unfinished kilobytes=$(du -sk "$room" 2>/dev/null | cut -f1)
  fi
  say "spare $state \${kilobytes:-0} \${spare#"$shelves"/} $repository"
done
`;

export const REMOVE = sh`${PRELUDE}${IS_TAKEN}
claim_spare || ! is_taken || exit 0
give_way $$
delete "$room" "$spare" && say "removed yes"
`;
