# Answers `unfiltered <commit> <filter> <path>` for each file that a commit up to `head` holds as it is, although a
# filter should have changed it, and `key <commit> <path>` for git-crypt's key. The arguments are published commits.
: "${head?}" "${base?}"
. ./inherit.sh

export GIT_NO_REPLACE_OBJECTS=1 LC_ALL=C
find_originals
cd "$originals" && read_git_settings in_clone
[ -n "$(used_filters "$base")$(used_filters "$head")" ] || exit 0
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
# Lines of a commit, a blob and a path.
git rev-list --reverse "$head" --not "$@" -- >"$scratch/commits" &&
  git -c core.quotePath=false diff-tree --stdin -r -c --root --no-renames <"$scratch/commits" >"$scratch/changes" || exit
awk -F '\t' 'NF == 1 { commit = $1; next }
  { n = split($1, part, " "); if (part[(n - 1) / 2] ~ /^:?100/) print commit, part[n - 1], $2 }' "$scratch/changes" >"$scratch/files"
# The base's attributes count too, since a commit can take a file out of its own.
for rules in base head; do
  [ $rules = base ] && tree=$base || tree=$head
  export GIT_INDEX_FILE="$scratch/index"
  git read-tree "$tree" && cut -d ' ' -f 3- "$scratch/files" | git check-attr --cached --stdin filter >"$scratch/found" || exit
  sed 's/.*: filter: //' "$scratch/found" >"$scratch/$rules"
  unset GIT_INDEX_FILE
done
starts() { [ "$(git cat-file blob "$1" | head -c $((${#2} + 1)) | tr '\0' '@')" = "@$2" ]; }
has_keys=$(find_keys && echo yes)
cut -d ' ' -f 2 "$scratch/files" | git cat-file --batch-check='%(objectsize)' >"$scratch/sizes" || exit
paste -d ' ' "$scratch/base" "$scratch/head" "$scratch/sizes" "$scratch/files" | while read -r before filter size commit blob path; do
  case $filter in unspecified | unset) filter=$before ;; esac
  [ "$size" -lt 4096 ] && [ -n "$has_keys" ] && starts "$blob" GITCRYPTKEY && say "key $commit $path"
  case $filter in
    unspecified | unset | lfs) continue ;;
    git-crypt*) [ "$size" = 0 ] || starts "$blob" GITCRYPT && continue ;;
    # Some filters never give the same result twice, but what they have stored differs from what they check out.
    *) [ "$(git cat-file blob "$blob" | git hash-object --stdin --path="$path")" = "$blob" ] && continue
      [ "$(git cat-file --filters --path="$path" "$blob" | git hash-object --stdin --no-filters)" = "$blob" ] || continue ;;
  esac 2>/dev/null
  say "unfiltered $commit $filter $path"
done
