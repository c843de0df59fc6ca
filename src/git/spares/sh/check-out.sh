# The files must be on the clone's file system to be moved in an instant; a hard link shows whether they would be.
: "${clone?}" "${path?}" "${repository?}" "${commit?}"
. ./in-spare.sh
. ./stamps.sh
. ../../../os/sh/priority.sh

give_way $$
need_clone
(umask 077; mkdir -p "$path") && cd -P "$path" && open_spare "$PWD" || exit
say "$repository" >"$spare/repository"
probe=${clone%/*}/.crew-spare-${spare##*/}
say "$probe" >"$spare/room"
if ln repository "$probe" 2>/dev/null; then rm -f "$probe"
else mkdir -m 700 "$probe" && room=$(cd -P "$probe" && pwd); fi && say "$room" >"$spare/room" || exit
mkdir "$room/files" && stamp=$(checkout_stamp) && in_spare read-tree --reset -u "$commit" || exit
# Git reads again every file that is as new as its index, and the launch should not have to.
sleep 1
in_spare update-index -q --refresh --force-write-index >/dev/null || exit
kilobytes=$(du -sk "$room" | cut -f1)
printf '%s\n' "$commit $kilobytes" "$stamp" >"$spare/almost" && mv "$spare/almost" "$spare/ready" || exit
say "kilobytes $kilobytes"
