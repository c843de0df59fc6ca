# Library: a queue of process ids in a file. The first that lives holds the lock, so it dies with its holder, and
# taking it starts no process. A holder is known by `marks` in its command line, where every script's inputs are.
# Finding a dead one means that git's lock files for this run may be leftovers of ours. Sets the traps.
: "${control?}" "${common?}" "${admin?}" "${ref?}" "${marks?}" "${diverged?}"

unlock() { true 2>/dev/null >"$control/lock"; }
lock() {
  [ -d "$control" ] || (umask 077; mkdir -p "$control") || exit
  dead=' '
  while :; do
    turn=absent
    [ -f "$control/lock" ] && while read -r holder; do
      case $dead in *" $holder "*) continue ;; esac
      if [ "$holder" = $$ ]; then turn=mine; else turn=theirs; fi
      break
    done <"$control/lock"
    case $turn in
      mine) break ;;
      absent) echo $$ >>"$control/lock" || exit ;;
      theirs) case $(ps -ww -o args= -p "$holder" 2>/dev/null || cat "/proc/$holder/cmdline" 2>/dev/null) in
        *"$marks"*) sleep 0.05 ;;
        *) dead="$dead$holder " ;;
      esac ;;
    esac
  done
  trap unlock EXIT
  trap 'exit 143' TERM INT HUP
  [ "$dead" = ' ' ] || rm -f "$common/$marks"/*.lock "$common/${diverged%/*}"/*.lock "$common/$ref.lock" \
    "$admin/index.lock" "$admin/HEAD.lock"
}
