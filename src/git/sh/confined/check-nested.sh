# Answers `nested <place>` for each `.git` among the arguments that has work of its own.
for entry; do
  place=${entry%/.git}
  [ -d "$entry" ] && [ ! -e "$entry/HEAD" ] && continue
  tags=$(cd "$place" 2>/dev/null && git rev-parse -q --verify refs/remotes/crew/start >/dev/null 2>&1 && echo --tags)
  work=$(cd "$place" && git --no-optional-locks status --porcelain --untracked-files=normal && git rev-list -1 --all --not --remotes ${tags:+"$tags"} --) ||
    { printf 'nested %s (git cannot tell: %s)\n' "${place#./}" "$( (cd "$place" && git --no-optional-locks status) 2>&1 >/dev/null | tail -n 1)"; continue; }
  [ -z "$work" ] || printf 'nested %s\n' "${place#./}"
done
