# Library: git's settings for signing commits.
. ./clone.sh

# A setting that git cannot read ends the script, and never passes for "no".
is_signing() {
  wanted=$(in_clone config --type=bool --default=false commit.gpgSign) || exit
  [ "$wanted" = true ]
}
# Some versions of git write the commit all the same when the signing program prints nothing.
has_signature() {
  in_clone cat-file commit "$1" | sed '/^$/q' | grep -q '^gpgsig' || { say "git made no signature" >&2; return 1; }
}
