# The files must be on the clone's file system to be moved in an instant; a hard link shows whether they would be.
# The install gets a git store that is thrown away afterwards. The arguments are the `copy` patterns.
: "${clone?}" "${path?}" "${repository?}" "${remote?}" "${commit?}" "${base_ref?}" "${installs?}"
. ./in-spare.sh
. ./stamps.sh
. ../../sh/store.sh
. ../../../os/sh/priority.sh

give_way $$
need_clone
(umask 077; mkdir -p "$path/home" "$path/control") && cd -P "$path" && open_spare "$PWD" || exit
say "$repository" >"$spare/repository"
probe=${clone%/*}/.crew-spare-${spare##*/}
say "$probe" >"$spare/room"
if ln repository "$probe" 2>/dev/null; then rm -f "$probe"
else mkdir -m 700 "$probe" && room=$(cd -P "$probe" && pwd); fi && say "$room" >"$spare/room" || exit
mkdir "$room/files" && touch outputs naming-files naming-links || exit
checkout_stamp >stamps && install_stamp "$@" >>stamps && in_spare read-tree --reset -u "$commit" || exit
say "spare $spare"
say "files $room/files"
# Submodules are checked out at the launch, and an install may need them.
[ -n "$installs" ] && [ ! -f "$room/files/.gitmodules" ] || exit 0

files=$room/files store=$spare/git
mkdir -p "$store/objects/info" "$store/objects/pack" "$store/info" "$store/refs/heads" "$store/refs/remotes/$remote" &&
  seed_store "$store" refs/heads/spare "$commit" "$remote" "$base_ref" '' &&
  copy_files "$files" "$store/info/exclude" "$@" >/dev/null && finish_store "$store" "$spare/index" "$files/.git" || exit
git_stamp >git-stamp && own_copies_stamp "$@" >copies-stamp || exit
say "install yes"
cd "$files" || exit
# Scripts that run on install, and dependencies that are folders of the repository.
reads_sources='"((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)"[[:space:]]*:[[:space:]]*"|"(file:|portal:|\.\.?/[^"]*\.tgz)|"injected"'
in_spare grep -qE "$reads_sources" -- ':(glob)**/package.json' ||
  in_spare grep -qE '"bin"[[:space:]]*:' -- ':(glob)*/**/package.json' ||
  in_spare grep -qiE 'inject.?workspace' -- .npmrc pnpm-workspace.yaml ||
  [ -n "$(in_spare ls-files -- ':(glob)**/binding.gyp' '.pnpmfile.*' ':(glob)**/package.yaml' ':(glob)**/package.json5')" ] &&
  say "sources yes"
exit 0
