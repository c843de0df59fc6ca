# Reads config lines, then ref lines. What the store borrows is pinned by reflog entries that never expire: one
# file in the clone, where a ref for each would be thousands.
function append(from, to,  line) { while ((getline line < from) > 0) print line > to }
function at_home(path) { return path ~ /^~\// ? ENVIRON["HOME"] substr(path, 2) : path }
function is_used(filter) { return index(" " ENVIRON["filters"], " " filter " ") }
BEGIN {
  store = ENVIRON["store"]; config = store "/config"; identity = store "/identity"
  users = (ENVIRON["XDG_CONFIG_HOME"] ? ENVIRON["XDG_CONFIG_HOME"] : ENVIRON["HOME"] "/.config") "/git"
  excludes = users "/ignore"; attributes = users "/attributes"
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
  if ($1 == "core.excludesfile") { excludes = at_home(value); next }
  if ($1 == "core.attributesfile") { attributes = at_home(value); next }
  # Hooks from outside the repository's files are copied to the store's own folder.
  if ($1 == "core.hookspath") { hooks = value ~ /^(~?\/|\.git\/)/ ? "" : value; next }
  section = name = $1; sub(/\..*/, "", section); sub(/.*\./, "", name)
  inner = substr($1, length(section) + 2, length($1) - length(section) - length(name) - 2)
  if (inner ~ /["\\]/ || name !~ /^[a-z][a-z-]*$/ || section !~ /^[a-z0-9]+$/ || section == $1 || section == "includeif") next
  # A filter's command can hold a secret, so only those in use are given. So is transcrypt's password.
  if (section == "transcrypt" && !is_used("crypt")) next
  if (section == "filter" && inner != "lfs") { if (!is_used(inner)) next; if (value != "") given[inner, name] = 1 }
  if (name == "url" && value ~ /^(https?|ftps?):/) { sub(/:\/\/[^\/]*@/, "://", value); sub(/\?.*/, "", value) }
  gsub(/["\\]/, "\\\\&", value)
  file = name == "name" || name == "email" ? identity : config
  print "[" section (inner ? " \"" inner "\"" : "") "]\n" name " = \"" value "\"" > file
  if (name == "url") print "fetch = +refs/heads/*:refs/remotes/" inner "/*" > file
}
END {
  gsub(/["\\]/, "\\\\&", hooks)
  if (hooks != "") print "[core]\nhookspath = \"" hooks "\"" > config
  # Git stores a file unfiltered when a filter that is not required fails.
  for (n = split(ENVIRON["filters"], used, " "); n > 0; n--) {
    if (!given[used[n], "clean"] && !given[used[n], "process"]) continue
    print "[filter \"" used[n] "\"]\nrequired = true" > config
    if (!given[used[n], "smudge"]) print "smudge = cat" > config
  }
  append(attributes, store "/attributes")
  quoted = ENVIRON["final_store"]; gsub(/["\\]/, "\\\\&", quoted)
  print "[core]\nattributesfile = \"" quoted "/attributes\"" > config
  append(ENVIRON["common"] "/info/sparse-checkout", store "/info/sparse-checkout")
  append(excludes, store "/info/exclude")
  append(ENVIRON["common"] "/info/exclude", store "/info/exclude")
  append(ENVIRON["common"] "/info/attributes", store "/info/attributes")
  append(ENVIRON["common"] "/shallow", store "/shallow")
}
