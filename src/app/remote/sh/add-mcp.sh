# A server that is there with the same address stays, and so keeps its sign-in.
: "${name?}" "${url?}"
claude mcp get "$name" 2>/dev/null | tr -s ' ' '\n' | grep -qxF "$url" && exit
claude mcp remove --scope user "$name" >/dev/null 2>&1
claude mcp add --transport http --scope user "$name" "$url"
