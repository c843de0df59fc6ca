# Filtered on the host, as a sandbox's arguments are long. The empty last line shows that ps got to the end.
{ ps -A -ww -o args= && echo; } |
  awk '/^[^ ]*sh / && /\.sh *$/ { print } { whole = $0 == "" } END { exit !whole }'
