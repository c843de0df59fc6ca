# Arguments: the script that fills the build cache, the text that removes its stage, the file that notes the caches'
# size, and the text that keeps the stores to their limit.
. ../../../os/sh/priority.sh

give_way $$
env -i /bin/sh "$1"
/bin/sh -c "$2"
rm -f "$3"
/bin/sh -c "$4"
