: "${remote?}"
. ../../../git/sh/clone.sh

need_clone
need_remote "$remote"
