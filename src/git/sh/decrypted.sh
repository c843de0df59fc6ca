# Prints the folder of the user's own files, then those in it that git-crypt has decrypted, each ending in NUL.
. ./originals.sh

for name in $(in_clone config --name-only --get-regexp '^filter\.git-crypt.*\.clean$'); do
  name=${name#filter.}
  set -- "$@" ":(attr:filter=${name%.clean})"
done
find_originals
printf '%s\0' "$originals"
for files; do git -C "$originals" ls-files -z -- "$files" || exit; done
