# Succeeds, and notes the time, if a launch could take the spare.
: "${path?}"
. ./in-spare.sh
. ./stamps.sh
. ../../../os/sh/priority.sh

give_way $$
open_spare "$path"
read_spare && checkout_fits && in_spare diff-files --quiet && date +%s >"$spare/intact"
