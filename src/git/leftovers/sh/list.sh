# Answers three blocks of gzip in base64, with `-` between: what git holds, what is there, what installs made.
: "${worktree?}" "${control?}"
. ../../sh/mend.sh
. ./listing.sh
. ./bring-layers.sh

mend_if_damaged ''
cd "$worktree" && bring_layers || exit
list_saved=$(cat ./list-saved.sh)
confined "$list_saved" | gzip -1 | base64
say -
list_tree now | gzip -1 | base64
say -
[ ! -f "$control/installs" ] || base64 <"$control/installs"
