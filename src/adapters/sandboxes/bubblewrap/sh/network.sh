# Inside the sandbox: relays `proxy_port` and `loopback_ports` to the proxy, and lets the proxy in at `listener`, if
# given. Each relay has a session of its own, so that Ctrl-C does not end it.
: "${socat?}" "${inside?}" "${proxy_port?}" "${proxy_socket?}" "${loopback_ports?}" "${listener?}" "${forward_script?}"

# socat's notice that it listens is the signal to go on.
relay() {
  { setsid "$socat" -d -d -t 300 "TCP4-LISTEN:$1,bind=127.0.0.1,fork,reuseaddr,backlog=512,nodelay" "$2" \
    2>&1 >/dev/null </dev/null & } | while read -r line; do case $line in *listening*) break ;; esac; done
}
# It retries because the proxy may still be starting, or starting again.
relay "$proxy_port" "UNIX-CONNECT:$inside/out/$proxy_socket,retry=400,interval=0.05"
for loopback_port in $loopback_ports; do
  relay "$loopback_port" "PROXY:127.0.0.1:localhost:$loopback_port,proxyport=$proxy_port,nodelay"
done
if [ -n "$listener" ]; then
  printf %s "$forward_script" >"$inside/forward"
  (setsid "$socat" "UNIX-LISTEN:$inside/in/$listener,fork,unlink-early,backlog=512" \
    "EXEC:/bin/sh $inside/forward,nofork" </dev/null >/dev/null 2>&1 &)
fi
