import { quote } from "../../os/shell.ts";
import { sh } from "../script.ts";

const COPY_EACH = sh`
clone=$1 worktree=$2 exclude=$3
shift 3
cd -P "$clone" || exit
for file; do
  echo matched
  source=$PWD/$file
  [ -L "$source" ] && source=$(readlink -f "$source")
  case $source in
    "$PWD"/.git/*) source= ;;
    "$PWD"/*) ;;
    *) source= ;;
  esac
  [ -f "$source" ] || { printf 'warning %s was not copied: it is not a file inside the clone\n' "$file"; continue; }
  blocked= part=$file
  while :; do
    [ -L "$worktree/$part" ] && blocked=yes
    case $part in */*) part=\${part%/*} ;; *) break ;; esac
  done
  if [ -n "$blocked" ] || [ -e "$worktree/$file" ]; then
    printf 'warning %s was not copied: the base has a file or a link in its place\n' "$file"
    continue
  fi
  case $file in */*) mkdir -p "$worktree/\${file%/*}" || exit ;; esac
  cp -p "$source" "$worktree/$file" || exit
  [ -z "$exclude" ] || printf '/%s\n' "$file" >>"$exclude"
done`;

/** Git expands the patterns, and never follows a link to a directory. A new store ignores the copies. */
export const COPY_FUNCTIONS = sh`
unsearched() { case $1 in *node_modules*) echo .git ;; *) echo node_modules ;; esac; }
list_copies() { git -C "$clone" ls-files -z --others --exclude="$(unsearched "$1")" -- ":(glob)$1"; }
copy_files() {
  for pattern; do
    copied=$(list_copies "$pattern" |
      xargs -0 /bin/sh -c ${quote(COPY_EACH)} sh "$clone" "$worktree" "\${new_store:+$store/info/exclude}") || return
    say "\${copied:-warning $pattern was not copied: no untracked file in $clone matches it}"
  done
}
`;
