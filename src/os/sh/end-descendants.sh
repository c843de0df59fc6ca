: "${root?}"
. ./process-tree.sh

terminate_descendants "$root" $$
