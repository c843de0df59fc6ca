# The runner's side of the link: one POSIX shell that reads calls from its input and answers in lines of
# `<call> <kind> <data>`, where the kind is `o` or `e` (base64 output), `p` (process id), `x` (finished) or
# `h` (half finished: one of a command's two outputs has ended). The last two are followed by the length of the
# base64 that was sent, as a Sprite may drop some. Values reach programs only through the builtin `printf`:
# arguments show in the process list, and some shells keep here-documents on disk.
# shellcheck disable=SC2086 # Lists of options and of ids.
. ../../../../os/sh/process-tree.sh

exec 9>&1
if [ "$(uname -s)" = Darwin ]; then
  crew_wrap='-b 400'
  crew_stat() { stat -f '%z %Fm' <&3; }
  crew_opened() { realpath "$1"; }
else
  crew_wrap='-w 3000'
  crew_stat() { stat -L -c '%s %.3Y' /proc/self/fd/3; }
  crew_opened() { readlink /proc/self/fd/3; }
fi
# What a shell starts in the background would ignore Ctrl-C, and so would its descendants.
crew_signals=--default-signal=INT,QUIT
env $crew_signals true 2>/dev/null || crew_signals=

# call, kind of output, kind and data of the last line
crew_send() {
  base64 $crew_wrap | awk -v call="$1" -v kind="$2" -v last="$3" '
    { sent += length($0); print call, kind, $0; fflush() }
    END { printf "%s %s %d\n", call, last, sent }' >&9
}

# Stops at the mark, since a daemon may hold the pipe open, then goes on reading so that the daemon can still write.
crew_relay() {
  LC_ALL=C sed "/^$3/q" | crew_send "$1" "$2" 'h 0'
  trap '' TERM
  exec cat >/dev/null 2>&1 4>&- 9>&-
}

# call, mark, options of env, script, input
crew_exec() {
  {
    printf 'echo "%s p $$" >&9; exec 3<&- 9>&-\n%s' "$1" "$4" | {
      printf %s "$5" | base64 -d | env $crew_signals $3 /bin/sh /dev/fd/3 2>&4 4>&-
      printf '\n%s %s\n' "$2" $?
      printf '\n%s\n' "$2" >&4
    } 3<&0 | crew_relay "$1" o "$2"
  } 4>&1 | crew_relay "$1" e "$2"
}

# call, path, start for tail, limit, directory to stay within
crew_read() {
  [ -f "$2" ] || { echo "$1 x 0 0"; return; }
  (
    exec 3<"$2"
    if [ -n "$5" ]; then
      within=$(cd -P "$5" && pwd -P) || exit
      case $(crew_opened "$2") in "$within"/*) ;; *) exit ;; esac
    fi
    [ -f /dev/fd/3 ] && crew_stat && tail -c "$3" <&3 | head -c "$4"
  ) 2>/dev/null | crew_send "$1" o 'x 0'
}

# directory, path, mode, content
crew_put() {
  if [ -d "$2" ]; then echo "$2 is a directory"; return 1; fi
  [ -d "$1" ] || mkdir -p "$1" || return
  draft=$(mktemp "$1/.crew.XXXXXX") || return
  printf %s "$4" | base64 -d >"$draft" && chmod "$3" "$draft" && mv -f "$draft" "$2" && return
  rm -f "$draft"
  return 1
}

# call, script
crew_change() {
  crew_said=$(exec 2>&1 </dev/null; umask 077; eval "$2")
  set -- "$1" $?
  if [ "$2" = 0 ]; then echo "$1 x 0 0"; else printf %s "$crew_said" | crew_send "$1" e "x $2"; fi
}

# process. It is stopped first, or a script would answer the end of one command by starting its next.
crew_end() {
  kill -STOP "$1"
  terminate_descendants "$1"
  terminate "$1"
  sleep 2
  kill -9 "$1" $tree
} 2>/dev/null

# Nobody is left to time out what is under way, or to hear how it ended.
trap 'terminate $(descendants $$) 2>/dev/null' EXIT
trap exit HUP TERM PIPE
printf '\n0 x 0\n'
