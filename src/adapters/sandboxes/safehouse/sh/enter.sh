# Becomes its arguments, once the proxy, if there is one, has made the file `proxy_ready`. Safehouse gets variables and
# not flags, so that a `safehouse` in the user's own command gets them too. `writable` and `readable` are split at colons.
: "${proxy_ready?}" "${proxy_port?}" "${writable?}" "${readable?}" "${passed?}"

waited=0
until [ -z "$proxy_ready" ] || [ -e "$proxy_ready" ]; do
  [ $((waited += 1)) -lt 400 ] || { echo "crew: the proxy does not listen on port $proxy_port. Run crew doctor." >&2; exit 126; }
  /bin/sleep 0.05
done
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
