# Arguments: the clone, the worktree, the file of ignore rules to add to or nothing, then the files.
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
  blocked='' part=$file
  while :; do
    [ -L "$worktree/$part" ] && blocked=yes
    case $part in */*) part=${part%/*} ;; *) break ;; esac
  done
  if [ -n "$blocked" ] || [ -e "$worktree/$file" ]; then
    printf 'warning %s was not copied: the base has a file or a link in its place\n' "$file"
    continue
  fi
  case $file in */*) mkdir -p "$worktree/${file%/*}" || exit ;; esac
  cp -p "$source" "$worktree/$file" || exit
  [ -z "$exclude" ] || printf '/%s\n' "$file" >>"$exclude"
done
