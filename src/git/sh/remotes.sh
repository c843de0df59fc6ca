# Says where the base comes from and where the branch is pushed. Each address is given as git resolves it, and then as
# it is written, since `insteadOf` may either spell out a short name or lead to a mirror.
: "${remote?}"
. ./push-remote.sh

need_clone
need_remote "$remote"
find_push_remote
written() { in_clone config --get-all "remote.$1" | { read -r first && say "$first"; }; }
say "remote $push_remote"
say "source $push_source"
say "base $(in_clone remote get-url -- "$remote")"
say "base $(written "$remote.url")"
say "push $push_url"
say "push $(written "$push_remote.pushurl" || written "$push_remote.url" || say "$push_remote")"
