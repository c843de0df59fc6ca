# Succeeds, and notes the time, if a launch could take the spare whole. The arguments are the `copy` patterns.
: "${path?}"
. ./in-spare.sh
. ./stamps.sh
. ../../../os/sh/priority.sh

give_way $$
open_spare "$path"
read_spare && checkout_fits && install_fits "$@" && in_spare diff-files --quiet && date +%s >"$spare/intact"
