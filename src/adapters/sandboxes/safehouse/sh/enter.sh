# Becomes its arguments, once the proxy, if there is one, has made the file `proxy_ready`. Safehouse gets variables and
# not flags, so that a `safehouse` in the user's own command gets them too. `writable` and `readable` are split at colons.
: "${proxy_ready?}" "${proxy_port?}" "${writable?}" "${readable?}" "${passed?}"
# With a network, the file `loopback_rules` is written first. The two lists of ports are split at spaces.
: "${loopback_rules?}" "${open_ports?}" "${service_ports?}"

waited=0
until [ -z "$proxy_ready" ] || [ -e "$proxy_ready" ]; do
  [ $((waited += 1)) -lt 400 ] || { echo "crew: the proxy does not listen on port $proxy_port. Run crew doctor." >&2; exit 126; }
  /bin/sleep 0.05
done
# A Mac has one loopback, so a test can reach its own server only if all ports are open that nobody else has now.
# A listing that lacks the proxy is not a whole one, and opens nothing.
if [ -n "$loopback_rules" ]; then
  LC_ALL=C PATH=$PATH:/usr/sbin netstat -an | awk -v proxy="$proxy_port" -v open=" $open_ports " -v services="$service_ports" '
    /^tcp.*LISTEN/ || (/^udp/ && $5 ~ /[*]$/) { sub(/.*[.:]/, "", $4); taken[$4] = 1 }
    END {
      if (!(proxy in taken)) exit 1
      for (count = split(services, list, " "); count > 0; count--) taken[list[count]] = 1
      print "(allow network-outbound (remote ip \"localhost:*\"))"
      for (port in taken) if (port ~ /^[1-9][0-9]*$/ && !index(open, " " port " ")) print "(deny network-outbound (remote ip \"localhost:" port "\"))"
    }' >"$loopback_rules.$$" || echo "crew: netstat does not list this machine's servers, so only the run's own ports can be reached." >&2
  /bin/mv -f "$loopback_rules.$$" "$loopback_rules" || exit 126
fi
# Sets `existing` to those of the paths in $1 that exist.
keep_existing() {
  existing='' unread=$1:
  while [ -n "$unread" ]; do
    [ -e "${unread%%:*}" ] && existing=${existing:+$existing:}${unread%%:*}
    unread=${unread#*:}
  done
}
keep_existing "$writable" && export SAFEHOUSE_ADD_DIRS="$existing"
keep_existing "$readable" && export SAFEHOUSE_ADD_DIRS_RO="$existing"
export SAFEHOUSE_ENV_PASS="$passed"
exec "$@"
