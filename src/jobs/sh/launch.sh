# What a run's terminal runs. All inputs but `agent_step` are lines of shell; `install` may be empty.
: "${prepare?}" "${install?}" "${show_install?}" "${agent_step?}" "${record?}"
. ./notes.sh

# Ctrl-C is the step's to handle. A handler, unlike ignoring the signal, is not inherited.
trap : INT QUIT
note opened
eval "$prepare"
if [ -n "$install" ]; then
  note installing
  code=$({ { eval "$install 3>&- 4>&-"; echo $? >&3; } </dev/null 2>&1 | eval "exec $show_install" >&4 3>&-; } 3>&1)
  if [ "$code" != 0 ]; then
    rm -f "$agent_step"
    note install-failed "${code:-130}"
    exit 1
  fi
fi 4>&1
eval "$record"
