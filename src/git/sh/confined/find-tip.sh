# Moves the base's ref $1 to $2, if given. Prints the agent's tip: its branch, unless it has gone on to commit elsewhere.
: "${ref?}"

[ -z "$2" ] || git update-ref "$1" "$2"
for rebase in rebase-merge rebase-apply; do
  [ -f "$GIT_DIR/$rebase/orig-head" ] && read -r tip <"$GIT_DIR/$rebase/orig-head" && echo "$tip rebasing" && exit
done
read -r head <"$GIT_DIR/HEAD" || exit
own=$(git rev-parse -q --verify "$ref")
[ "$head" = "ref: $ref" ] || tip=$(git rev-list -1 --ignore-missing HEAD --not ${own:+"$own"} --remotes --)
echo "${tip:-${own:-$(git rev-parse -q --verify HEAD || echo none)}}"
