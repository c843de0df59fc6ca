: "${remote?}"
. ../../git/sh/clone.sh
need_clone
in_clone remote >/dev/null || need_remote "$remote"
say "url $(in_clone remote get-url -- "$remote" 2>/dev/null)"
say "name $(git -C "$clone" config user.name)"
say "email $(git -C "$clone" config user.email)"
