# A log may be hundreds of megabytes, so only its tail comes through the pipe: the lines up to the job's last error,
# else up to the clean-up. An error in the clean-up counts only when the job itself had none.
: "${endpoint?}"
export LC_ALL=C
# Newer versions of gh print colour codes only when allowed to, and older ones do not know the flag.
case $(gh api --help 2>/dev/null) in *--allow-escape-sequences*) set -- --allow-escape-sequences ;; esac
{ gh api "$@" "$endpoint" 2>/dev/null || echo failed >&2; } | cut -b 1-1000 | awk -v size=150 '
  function keep(last,  at) {
    kept = 0
    for (at = (last >= size ? last - size + 1 : 1); at <= last; at++) tail[++kept] = ring[at % size]
  }
  !cleaning && /^[^ ]* Post job cleanup\./ { cleaning = 1; settled = failed; if (!failed) keep(NR - 1) }
  { ring[NR % size] = $0 }
  !settled && /^[^ ]* ##\[error\]/ { failed = 1; keep(NR) }
  END { if (!failed && !cleaning) keep(NR); for (line = 1; line <= kept; line++) print tail[line] }'
