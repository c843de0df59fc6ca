# Library: whether the spare that has been read suits `commit` and this machine.
: "${clone?}" "${commit?}"
. ../../sh/clone.sh
. ./spare.sh

# The boot counts, since a power cut may have lost files that looked written.
checkout_stamp() {
  {
    in_clone config --get-regexp '^(core\.(autocrlf|eol|symlinks|filemode|attributesfile)|filter\..*)$'
    [ ! -f "$git_dir/info/attributes" ] || cat "$git_dir/info/attributes"
    if read -r boot </proc/sys/kernel/random/boot_id; then say "$boot"; else sysctl -n kern.bootsessionuuid; fi
  } 2>/dev/null | cksum
}
# Takes names, which count in any folder.
is_unchanged() {
  [ "$made_from" != "$commit" ] || return 0
  for name; do shift; set -- "$@" ":(glob)**/$name"; done
  in_clone diff-tree -r --quiet "$made_from" "$commit" -- "$@" 2>/dev/null
}
# With other attributes, files that did not change would be checked out differently.
checkout_fits() { [ "$its_checkout" = "$(checkout_stamp)" ] && is_unchanged .gitattributes .gitmodules .lfsconfig; }
