# macOS hides the environment of its own programs, such as sh and sleep, but not their arguments. So a process stays
# behind with the run's `token` as an argument. It marks the calling shell and, when `reach` is `group`, the orphans in
# that shell's process group. Unlike a number in a file, it keeps the group's id from being used again.
: "${token?}" "${reach?}"

holding=$(cat ./hold-mark.sh)
(
  trap '' HUP INT QUIT
  # shellcheck disable=SC2016 # For the new shell, whose arguments stay short.
  cd / && exec /usr/bin/env -i PATH=/usr/bin:/bin holding="$holding" /bin/sh -c 'eval "$holding"' crew-marks "$reach" "CREW_RUN=$token"
) </dev/null >/dev/null 2>&1 &
