# shellcheck disable=SC2016 # The login shell expands the report.
in_memory() { case $(stat -f -c %T "$1" 2>/dev/null) in tmpfs | ramfs) ;; *) false ;; esac; }
mine() { [ -d "$1" ] && [ -O "$1" ] && [ ! -L "$1" ]; }
secret_dir() {
  if [ "$(uname -s)" = Darwin ]; then echo "$(getconf DARWIN_USER_TEMP_DIR)groundcrew"; return; fi
  if mine "$XDG_RUNTIME_DIR" && in_memory "$XDG_RUNTIME_DIR"; then echo "$XDG_RUNTIME_DIR/groundcrew"; return; fi
  in_memory /dev/shm || return
  for made in /dev/shm/groundcrew.*; do mine "$made" && echo "$made" && return; done
  mktemp -d /dev/shm/groundcrew.XXXXXXXXXX
}
printf '%s\0' "$(uname -s)" "$(uname -m)" "$(id -un)" "$(id -u)" "$(secret_dir)"
# nvm and its like are set up only for interactive shells. An rc file may print anything, hang or start another
# shell, so the environment is asked for in three ways, best first, and marked at both ends.
export CREW_REPORT='printf "\0crew-begin\0"; env -0; printf "crew-end\0"'
# Only the report ends with 42.
ask() {
  "$SHELL" "$@" -c 'exec /bin/sh -c "$CREW_REPORT; exit 42"' </dev/null 2>/dev/null &
  asked=$!
  (for _ in 1 2 3 4 5 6 7 8; do sleep 1; done; kill -9 $asked) >/dev/null 2>&1 &
  wait $asked
  status=$?
  kill $! 2>/dev/null
  [ $status = 42 ]
}
ask -l -i || ask -l || eval "$CREW_REPORT"
