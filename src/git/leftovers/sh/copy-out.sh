# Runs on this machine, and makes the directory `draft`, on disk. `pack` is a command that writes a tar archive. With
# `on_runner` it must run through GIT_SSH_COMMAND, which passes on no exit code.
: "${pack?}" "${on_runner?}" "${draft?}"

mkdir "$draft" || exit
if [ -n "$on_runner" ]; then eval "$GIT_SSH_COMMAND runner \"\$pack\""; else /bin/sh -c "$pack"; fi </dev/null |
  { tar -xpof - -C "$draft" && cat >/dev/null; } || exit
if [ "$(uname)" = Linux ]; then sync -f "$draft"; else sync; fi
