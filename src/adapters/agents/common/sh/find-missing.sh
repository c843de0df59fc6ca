# Prints the first of the programs that is missing. `command -v` alone accepts a path that cannot be run.
for program; do
  path=$(command -v "$program") && case $path in */*) [ -f "$path" ] && [ -x "$path" ] ;; esac && continue
  printf %s "$program"
  break
done
