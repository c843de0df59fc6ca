# Runs on the host, outside every sandbox, and reads nothing that an agent can write. It keeps the agents' copy of a
# login in step with the user's, and has the vendor's CLI refresh the user's before it expires. With `once` as $1 it does
# that once. Otherwise it goes on while any run has a process, so it needs no crew process.
#   program    the vendor's CLI
#   vendor     the usual name of that program
#   package    the npm package to run when the program is not installed, or empty
#   file       the user's login file
#   keychain   the keychain item that comes before that file, or empty
#   root       this login's private directory; agents can read given/ in it
#   history    where every copy that agents were given is listed
#   old_root   where earlier versions kept a copy that its agents can write
#   renewing   the pattern of the fields to empty, and `misnamed` of one to spare
#   failure    what to report when a refresh fails, and `remedy` what to do about it
: "${vendor?}" "${program?}" "${package?}" "${file?}" "${keychain?}" "${root?}" "${history?}" "${old_root?}" "${renewing?}" "${misnamed?}" "${failure?}" "${remedy?}"

umask 077
trap '' HUP INT
name=$(basename "$file")
copy=$root/given/$name
problem=$root/given/problem
lock=$file.crew-lock
mkdir -p "$root/given" && cd / || exit

read_login() {
  login=$({
    { [ -n "$keychain" ] && security find-generic-password -a "$USER" -w -s "$keychain"; } || cat "$file"
  } 2>/dev/null)
}

one_line() { printf '%s' "$login" | LC_ALL=C tr -d '\r\n\t' | LC_ALL=C sed 's/^[^{]*//; s/ *$//'; }

# A rename into a directory replaces a link that was planted there, and follows none.
put() {
  mkdir "$root/draft.$$" 2>/dev/null
  printf '%s' "$given" >"$root/draft.$$/$name" && mv -f "$root/draft.$$/$name" "$1/"
  rm -rf "$root/draft.$$"
}

# Prints the expiry and the name of each of opencode's logins that can be renewed, soonest first.
providers() {
  printf '%s\n' "$line" | tr '}' '\n' | grep -E '"refresh" *: *"[^"]' | grep -v '"github-copilot' |
    sed -nE 's/.*"([A-Za-z0-9_-]+)" *: *[{].*"expires" *: *([0-9]+)[0-9]{3}.*/\2 \1/p' | sort -n
}

# Sets expiry, and other_expiries for the grants of MCP servers, in seconds.
read_expiries() {
  if [ "$vendor" = gemini ]; then
    expiry=$(printf '%s\n' "$line" | sed -nE 's/.*"expiry_date" *: *([0-9]+)[0-9]{3}.*/\1/p')
  elif [ "$vendor" = opencode ]; then
    expiry=$(providers | head -n 1 | cut -d ' ' -f 1)
  elif [ "$vendor" = agy ]; then
    stamp=$(printf '%s\n' "$line" | sed -nE 's/.*"expiry" *: *"([^"]+)".*/\1/p')
    # BSD's date reads it as local time, in which it was written.
    expiry=${stamp:+$(date -d "$stamp" +%s 2>/dev/null || date -j -f %Y-%m-%dT%H:%M:%S "$stamp" +%s 2>/dev/null)}
  elif [ "$vendor" = claude ]; then
    seconds='s/.*"expiresAt" *: *([0-9]+).*/\1/p'
    expiry=$(printf '%s\n' "$given" | sed -nE 's/.*"claudeAiOauth" *: *[{](([^{}]|[{][^{}]*[}])*)[}].*/\1/p' | sed -nE "$seconds")
    [ -z "$expiry" ] || expiry=$((expiry / 1000))
    other_expiries=$(printf '%s\n' "$given" | tr '{' '\n' | grep '"refreshToken"' | sed -nE "$seconds" | sed 's/...$//')
  else
    claims=$(printf '%s\n' "$given" | sed -nE 's/.*"access(_t|T)oken" *: *"[^".]*[.]([^".]*)[.].*/\2/p' | tr '_-' '/+')
    while [ $(($(printf '%s' "$claims" | wc -c) % 4)) != 0 ]; do claims=$claims=; done
    expiry=$(printf '%s\n' "$claims" | base64 -d 2>/dev/null | sed -nE 's/.*"exp" *: *([0-9]+).*/\1/p')
  fi
}

follow() {
  read_login
  now=$(date +%s)
  if [ "$login" != "$seen" ]; then
    line=$(one_line)
    case $line in
      *'}') given=$(printf '%s\n' "$line" | LC_ALL=C sed -E -e "s/$misnamed/\\1\"\\\\u0072efresh\"/g" -e "s/$renewing/\"\\1\":\"\"/g") ;;
      # Either the file is half saved, or the user has signed out.
      *) [ -e "$file" ] && return; given='' line='' ;;
    esac
    seen=$login next_try=0 pause=15
    [ -z "$given" ] || printf '%s\n' "$given" | grep -qsxFf /dev/stdin "$history" || printf '%s\n' "$given" >>"$history"
    read_expiries
    [ -z "$expiry" ] || login_is_due || rm -f "$problem"
    if [ -d "$old_root/shared" ] && [ ! -L "$old_root/shared" ]; then put "$old_root/shared"; fi
  fi
  # A launch also writes the copy, and may have read the login just before it changed.
  if [ -z "$given" ]; then rm -f "$copy"; elif [ "$(cat "$copy" 2>/dev/null)" != "$given" ]; then put "$root/given"; fi
}

login_is_due() { [ -n "$expiry" ] && [ "$expiry" -le $((now + lead)) ]; }

# A grant that ran out over a day ago is for a server that is no longer used.
other_is_due() {
  for each in $other_expiries; do
    [ "$each" != "$expiry" ] && [ "$each" -le $((now + lead)) ] && [ "$each" -gt $((now - 86400)) ] && return
  done
  return 1
}

# Runs the vendor's CLI for a minute at most. Its input is the text in $1, and stays open until request 2 is answered.
run_vendor() {
  requests=$1
  shift
  if [ -n "$package" ] && ! command -v "$program" >/dev/null; then set -- npx -y "$package" "$@"; else set -- "$program" "$@"; fi
  : >"$lock/output"
  # shellcheck disable=SC2094 # The output is watched for the answer.
  {
    printf '%s' "$requests"
    while [ -n "$requests" ] && [ -e "$lock/output" ] && ! grep -qE '"id": ?2[,}]' "$lock/output"; do sleep 0.2; done
  } | "$@" >>"$lock/output" 2>>"$lock/errors" &
  child=$! waited=0 unrenewed=$seen
  while kill -0 "$child" && [ $((waited += 1)) -le 600 ]; do
    sleep 0.1
    # The old access token may stop working before the CLI has ended.
    if [ $((waited % 5)) = 0 ]; then touch -c "$root/alive"; follow; fi
    # opencode would go on to retry its request.
    if [ "$vendor" = opencode ] && [ "$seen" != "$unrenewed" ]; then kill "$child"; break; fi
  done
  [ "$waited" -le 600 ] || { kill "$child"; echo "it did not answer in a minute" >>"$lock/errors"; }
  rm -f "$lock/output"
  follow
}

# opencode renews a login only for a request to a model, so it is asked for one that does not exist. That costs
# nothing, and can call no tool.
refresh_providers() {
  for due in $(providers | awk -v by=$((now + lead)) '$1 <= by { print $2 }'); do
    OPENCODE_CONFIG_CONTENT=$(printf '{"permission":"deny","provider":{"%s":{"models":{"crew-login":{}}}}}' "$due")
    export OPENCODE_CONFIG_CONTENT OPENCODE_DB=:memory:
    run_vendor "" run --title crew --model "$due/crew-login" .
  done
}

# A refresh token works once. The lock is beside the login, so it holds for every crew that uses that login.
refresh() {
  before=$expiry
  mkdir -p "$(dirname "$lock")"
  until cause=$(LC_ALL=C mkdir "$lock" 2>&1); do
    case $cause in *'File exists') ;; *) report; return ;; esac
    holder=$(cat "$lock/pid")
    if [ -n "$(find "$lock" -prune -mmin +3)" ] || { [ -n "$holder" ] && ! kill -0 "$holder"; }; then rm -rf "$lock"; else sleep 0.2; fi
  done
  echo $$ >"$lock/pid"
  follow
  if [ "$vendor" = claude ]; then
    if is_unrenewed; then run_vendor "" auth status; fi
    if is_unrenewed || other_is_due; then run_vendor "" mcp list; fi
  elif [ "$vendor" = codex ]; then
    # The first refreshes only in the last five minutes; the second at any time.
    if is_unrenewed; then run_vendor "" debug models; fi
    if is_unrenewed; then run_vendor '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"groundcrew","version":"1"}}}
{"id":2,"method":"account/read","params":{"refreshToken":true}}
' app-server; fi
  elif is_unrenewed; then
    case $vendor in
      gemini) export NO_BROWSER=true; run_vendor "" --list-sessions ;;
      opencode) refresh_providers ;;
      *) run_vendor "" models ;;
    esac
  fi
  cause=$(grep -v '^WARNING' "$lock/errors" | grep . | tail -n 1 | sed -E 's/[A-Za-z0-9_.-]{40,}/[redacted]/g' | cut -c 1-300)
  rm -rf "$lock"
  if is_unrenewed || { [ -n "$before" ] && [ -z "$expiry" ]; }; then report; fi
}

is_unrenewed() { login_is_due && [ "$expiry" -le "$before" ]; }

report() {
  [ -z "$cause" ] || cause=" ($cause)"
  printf '%s%s. %s\n' "$failure" "$cause" "$remedy" >"$problem"
}

is_wanted() {
  [ -n "$(find "$root/wanted" -type f -mmin -2)" ] && return
  { if [ -d /proc/self ]; then cat /proc/[0-9]*/cmdline; else ps -Aww -o command=; fi; } |
    LC_ALL=C grep -aqFf "$root/runs"
}

# Claude Code and Gemini CLI refresh only in the last five minutes. Codex's agents would try it themselves from then on.
# The others refresh only a token that has run out.
case $vendor in codex) lead=1800 ;; claude | gemini) lead=280 ;; *) lead=-1 ;; esac
seen=unread line='' given='' expiry='' other_expiries='' next_try=0 next_other_try=0 pause=15 ticks=0
if [ "$1" = once ]; then
  follow
  if login_is_due; then refresh; fi
  exit 0
fi

# Of keepers that start together, the last to write its id stays.
echo $$ >"$root/keeper"
while read -r keeper <"$root/keeper" && [ "$keeper" = $$ ]; do
  echo >"$root/alive"
  follow
  if login_is_due && [ "$now" -ge "$next_try" ]; then
    refresh
    pause=$((pause < 300 ? pause * 2 : 600))
    next_try=$((now + pause))
  elif other_is_due && [ "$now" -ge "$next_other_try" ]; then
    refresh
    if other_is_due; then next_other_try=$((now + 300)); fi
  fi
  if [ $((ticks += 1)) -ge 30 ]; then
    ticks=0
    cat "$root"/wanted/* >"$root/runs"
    # A launch that has just seen this keeper alive gets time to say that it wants it.
    is_wanted || { rm -f "$root/alive"; sleep 30; is_wanted || exit 0; }
  fi
  sleep 2
done
