# Prints the kilobytes that deleting the arguments would free.
unset BLOCKSIZE BLOCK_SIZE LS_BLOCK_SIZE
find "$@" \( -type d -o -links 1 \) -exec ls -dskq {} + 2>/dev/null | awk '{ sum += $1 } END { printf "%.0f", sum }'
