# Keeps the event $2 in the directory $1. Each file but `received` is replaced, never added to. It prints nothing and
# never fails, so it changes no turn.
exec >/dev/null 2>&1
cd "$1" || exit 0
keep() { { echo "$2"; [ -z "$3" ] || head -c "$3"; } >"$1.$$" && mv -f "$1.$$" "$1"; }
case $2 in
  SessionStart) keep session "$2" 65536 ;;
  Status) keep status "$2" 65536 ;;
  PostToolUse) echo >pulse ;;
  PreToolUse) keep turn "$2" ;;
  UserPromptSubmit) keep turn "$2"; grep -o '\[crew:[0-9a-f]\{8\}\]' | head -n 1000 >>received ;;
  *) keep turn "$2" 1000000 ;;
esac
cat
exit 0
