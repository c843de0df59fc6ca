# Where git is set to sign, makes a signed twin of each of the branch's commits that no remote has, with the same tree,
# author and message, and moves the branch from `commit` to them. Answers `signed <tip>` if it did. The arguments are
# revisions that are published. Only crew's own signatures count, and the branch's reflog names those.
: "${branch?}" "${commit?}"
. ./signing.sh

is_signing || exit 0
ref=refs/heads/$branch
export GIT_NO_REPLACE_OBJECTS=1 LC_ALL=C
earlier=$(in_clone log -g --no-show-signature --format='%H %gs' "$ref" -- | sed -n 's/ crew: signed$//p')
# shellcheck disable=SC2086 # A list of ids.
unsigned=$(in_clone rev-list --reverse --topo-order --parents "$commit" --ignore-missing --not $earlier "$@" --) || exit
[ -n "$unsigned" ] || exit 0
while read -r old parents; do
  set --
  for parent in $parents; do eval "set -- \"\$@\" -p \"\${twin_$parent:-$parent}\""; done
  header=$(in_clone cat-file commit "$old" | sed '/^$/q')
  author=$(say "$header" | sed -n 's/^author //p') committer=$(say "$header" | sed -n 's/^committer //p')
  encoding=$(say "$header" | sed -n 's/^encoding //p') email=${author#*<}
  # The committer is the user, since a forge checks the signature against that address.
  new=$(
    export GIT_AUTHOR_NAME="${author%% <*}" GIT_AUTHOR_EMAIL="${email%%>*}"
    export GIT_AUTHOR_DATE="@${author##*> }" GIT_COMMITTER_DATE="@${committer##*> }"
    in_clone cat-file commit "$old" | sed '1,/^$/d' |
      at_clone -c i18n.commitEncoding="${encoding:-UTF-8}" commit-tree -S "$@" "$old^{tree}"
  ) && has_signature "$new" || exit
  eval "twin_$old=$new"
done <<END
$unsigned
END
in_clone update-ref --create-reflog -m "crew: signed" "$ref" "$new" "$commit" && say "signed $new"
