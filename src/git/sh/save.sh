# Arguments are `<kind>-<id>`; stdin is the remote's tips; `base` is empty when the remote did not answer.
# A squash or rebase merge is a commit of the base whose tree is exactly what the whole change gives on top of what
# came before. So one commit more, even one that only reverts or changes white space, does not pass.
: "${base?}" "${control?}" "${rescues?}"
. ./mend.sh

mend_if_damaged ''
remote_tips=$(sed -n 's/^./^&/p')
lock
is_pushed() {
  lacking=$(printf '%s\n' "$1" ${remote_tips:+"$remote_tips"} | in_clone rev-list -1 --ignore-missing --stdin) && [ -z "$lacking" ]
}
is_merged() (
  [ -n "$base" ] && fork=$(in_clone merge-base "$base" "$1") || exit
  export GIT_INDEX_FILE="$control/index"
  rm -f "$GIT_INDEX_FILE.lock"
  file=$(in_clone diff-tree -r -z --name-only "$fork" "$1" | tr '\0' '\n' | head -n 1)
  [ -n "$file" ] && in_clone diff-tree -p --binary --full-index "$fork" "$1" >"$control/change" || exit
  last=$(in_clone diff-tree -r -z --name-only "$1^" "$1" | tr '\0' '\n' | head -n 1)
  count=$(in_clone rev-list --count --no-merges "$fork..$1")
  for merge in $(in_clone --literal-pathspecs rev-list --reverse "$fork..$base" -- "$file" "${last:-$file}" | head -n 100); do
    for before in $(printf '%s\n' 1 "$count" | uniq); do
      in_clone read-tree "$merge~$before" && in_clone apply --cached --3way --whitespace=nowarn "$control/change" &&
        [ "$(in_clone write-tree)" = "$(tip_of "$merge^{tree}")" ] && exit
    done
  done >/dev/null 2>&1
  exit 1
)
is_within_another() {
  id=$1
  shift
  for other; do
    case $other in "commits-$id") ;; commits-*) is_ancestor "$id" "${other#*-}" && return ;; esac
  done
  return 1
}
for work; do
  kind=${work%-*} id=${work#*-}
  in_clone rev-list --quiet --objects "$id" --not --all -- || exit
  if [ "$kind" = commits ]; then
    is_within_another "$id" "$@" || is_pushed "$id" || is_merged "$id" && continue
  fi
  rescue=$rescues/$kind-$(printf %.12s "$id")
  [ "$(tip_of "$rescue")" = "$id" ] || in_clone update-ref "$rescue" "$id" '' || exit
  say "saved $rescue"
done
