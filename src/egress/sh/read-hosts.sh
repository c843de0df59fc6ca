# Takes the runs to drop. Prints the hosts of the rest, and the host of npm's registry, which is slow to ask for.
: "${directory?}"

mkdir -p "$directory" && cd "$directory" || exit
rm -f -- "$@"
# shellcheck disable=SC2094 # To npm, `registry` is a setting.
[ -n "$(find registry -size +0 -mtime -1 2>/dev/null)" ] ||
  npm config get registry --no-update-notifier --logs-max=0 2>/dev/null | sed 's,.*://,,; s,/.*,,; s,.*@,,; s,:.*,,' >registry
cat ./*
