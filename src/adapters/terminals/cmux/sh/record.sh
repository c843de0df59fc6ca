# cmux cannot copy what a workspace prints, so `script` stands between. Only util-linux's has `--version`.
# `recorded` is a script; `run_recorded` and `recorder` are lines of shell.
: "${recorded?}" "${run_recorded?}" "${recorder?}"

if script --version >/dev/null 2>&1; then SHELL=/bin/sh script -qc "exec $run_recorded" /dev/null
else script -q /dev/null /bin/sh "$recorded"
fi | tee /dev/tty | eval "exec $recorder"
