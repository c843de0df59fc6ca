. ../../git/sh/clone.sh
need_clone
printf 'delete %s\n' "$@" | in_clone update-ref --stdin
