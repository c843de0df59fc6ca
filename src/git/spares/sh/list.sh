# Answers `spare <state> <kilobytes> <shelf>/<id> <repository>`.
: "${shelves?}"
. ./spare.sh
. ../../sh/answer.sh

for path in "$shelves"/*/*/; do
  [ -d "$path" ] || continue
  open_spare "${path%/}"
  repository='' kilobytes=0
  { read -r repository <"$spare/repository"; } 2>/dev/null
  if is_taken; then state=taken
  elif [ ! -f "$spare/taken" ] && read_spare; then state=ready
  else state=unfinished kilobytes=$(du -sk "$room" 2>/dev/null | cut -f1); fi
  say "spare $state ${kilobytes:-0} ${spare#"$shelves"/} $repository"
done
