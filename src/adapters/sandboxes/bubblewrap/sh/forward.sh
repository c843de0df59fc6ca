# Reads a port from the proxy, answers `+` if a server here listens on it, and joins the two.
: "${socat?}"

read -r port
listens() { grep -qs ":$(printf %04X "$port") 0*:0000 0A" "/proc/net/$1"; }
if listens tcp; then to=TCP4:127.0.0.1; elif listens tcp6; then to='TCP6:[::1]'; else exit; fi
printf +
exec "$socat" -t 300 - "$to:$port"
