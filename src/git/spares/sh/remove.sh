# Answers `removed` unless a launch has taken the spare.
: "${path?}"
. ./spare.sh
. ../../sh/answer.sh
. ../../../os/sh/delete.sh

open_spare "$path"
claim_spare "$path" || ! is_taken || exit 0
give_way $$
delete "$room" "$spare" && say "removed yes"
