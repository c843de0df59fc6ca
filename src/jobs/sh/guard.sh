# Becomes a step, so that `$$` is the step and the step is not in the background, where it would ignore Ctrl-C.
# Arguments: the notes file, the step's number, its seconds, its output, that output's most bytes, and its line of shell.
. ../../os/sh/process-tree.sh

(left=$3
while sleep 1 && kill -0 $$; do
  left=$((left - 1))
  if [ "$left" -le 0 ]; then why=slow; elif [ $(($(wc -c <"$4"))) -gt "$5" ]; then why=loud; else continue; fi
  echo "$why $2" >>"$1"
  # The step may be only a wrapper, as Safehouse is, whose command would go on without it.
  kill -STOP $$
  watchdog=$(exec /bin/sh -c 'echo $PPID')
  terminate_descendants $$ "$watchdog"
  # shellcheck disable=SC2086 # A list of ids.
  kill -KILL $tree
  kill -KILL -$$ || kill -KILL $$
  break
done) >/dev/null 2>&1 &
eval "exec $6"
