# Picks the wanted ref's id and target out of a packet trace or `ls-remote`, and passes git's messages on.
/packet: / { if (!sub(/^.*packet: +[a-z-]+< /, "")) next; traced = 1 }
$1 == "ref:" && $3 == wanted { name = $2 }
$1 ~ /^[0-9a-f]+$/ && ($2 == wanted || index($2, wanted "\\0") == 1) {
  id = $1
  if (match($0, /symref(-target|=HEAD):[^ ]+/)) { name = substr($0, RSTART, RLENGTH); sub(/^[^:]*:/, "", name) }
}
$0 == "crew: failed" { failed = 1; next }
!traced { print > "/dev/stderr" }
{ traced = 0 }
END { if (failed) exit 1; if (wanted != "HEAD") name = wanted; if (id && name) print id, name }
