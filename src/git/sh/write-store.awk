# Reads config lines, then ref lines. What the store borrows is pinned by reflog entries that never expire: one
# file in the clone, where a ref for each would be thousands.
function append(from, to,  line) { while ((getline line < from) > 0) print line > to }
BEGIN {
  store = ENVIRON["store"]; config = store "/config"; identity = store "/identity"
  excludes = (ENVIRON["XDG_CONFIG_HOME"] ? ENVIRON["XDG_CONFIG_HOME"] : ENVIRON["HOME"] "/.config") "/git/ignore"
  print "[core]\nrepositoryformatversion = 1\nlogallrefupdates = true\nfsync = objects,reference,index\nfsyncMethod = batch\n[gc]\nauto = 0\n[submodule]\nactive = ." > config
  print "[user]\nname = crew\nemail = crew@localhost" > identity
  print "[include]\npath = identity" > config
  print "# Never empty, so that an empty one is known to be damaged." > (store "/info/exclude")
  printf "" > (store "/borrowed")
}
$1 ~ /^[0-9a-f]+$/ {
  if ($2 ~ /^refs\/remotes\/.*\/HEAD$/) next
  print > (store "/packed-refs"); print > (store "/borrowed")
  if (ENVIRON["pins"]) print $1, $1, "crew <crew@localhost> 4102444800 +0000\tborrowed" >> ENVIRON["pins"]
  next
}
{
  value = NF > 1 ? substr($0, length($1) + 2) : "true"
  if ($1 == "core.excludesfile") { excludes = value ~ /^~\// ? ENVIRON["HOME"] substr(value, 2) : value; next }
  section = name = $1; sub(/\..*/, "", section); sub(/.*\./, "", name)
  inner = substr($1, length(section) + 2, length($1) - length(section) - length(name) - 2)
  if (inner ~ /["\\]/ || name !~ /^[a-z]+$/) next
  if (name == "url" && value ~ /^(https?|ftps?):/) { sub(/:\/\/[^\/]*@/, "://", value); sub(/\?.*/, "", value) }
  gsub(/["\\]/, "\\\\&", value)
  file = name == "name" || name == "email" ? identity : config
  print "[" section (inner ? " \"" inner "\"" : "") "]\n" name " = \"" value "\"" > file
  if (name == "url") print "fetch = +refs/heads/*:refs/remotes/" inner "/*" > file
}
END {
  append(excludes, store "/info/exclude")
  append(ENVIRON["common"] "/info/exclude", store "/info/exclude")
  append(ENVIRON["common"] "/info/attributes", store "/info/attributes")
  append(ENVIRON["common"] "/shallow", store "/shallow")
}
