# Prints a line of free megabytes for each argument, or else for the nearest folder above it that there is.
cd || exit
for path; do
  while [ ! -e "$path" ]; do path=$(dirname "$path"); done
  df -Pk "$path" | awk 'NR == 2 { for (i = 2; i <= NF; i++) if ($i ~ /%$/) { printf "%d", $(i - 1) / 1024; exit } }'
  echo
done
