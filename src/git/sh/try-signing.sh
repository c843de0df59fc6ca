# Where git is set to sign, signs a commit that no ref keeps, and answers `format <name>`.
. ./signing.sh

is_signing || exit 0
trial=$(at_clone commit-tree -S -m "crew doctor" "$(in_clone mktree </dev/null)") && has_signature "$trial" &&
  say "format $(in_clone config --default=openpgp gpg.format)"
