# How a job's script begins; a call of `step` for each step follows. `prepare` and `clean_up` are lines of shell.
: "${prepare?}" "${clean_up?}" "${max_bytes?}"
. ./notes.sh

export TERM=dumb
guard=$(cat ./guard.sh)
# A step that signals its whole process group, as "kill 0" does, must not end this script.
if command -v setsid >/dev/null; then own_group=setsid; else own_group=; set -m; fi
# Arguments: the step's number, its seconds, its output's file and its line of shell. The caller redirects the output.
step() { $own_group /bin/sh -c "$guard" sh "$notes" "$1" "$2" "$3" "$max_bytes" "$4"; }
finish() { eval "$clean_up"; note ended; exit; }
eval "$prepare"
