# Runs in the sandbox, in the worktree. Gemini CLI stops to ask about each of a project's subagents that `file` does not
# list with its hash. `project` is the worktree's path as a JSON string.
: "${file?}" "${project?}"
[ -d .gemini/agents ] && mkdir -p "${file%/*}" || exit 0
comma=''
{
  printf '{%s:{' "$project"
  for agent in .gemini/agents/*.md; do
    [ -f "$agent" ] || continue
    name=$(sed -nE 's/^name:[^a-z0-9_-]*([a-z0-9_-]+).*/\1/p' "$agent" | head -n 1)
    hash=$({ sha256sum || shasum -a 256; } <"$agent" 2>/dev/null)
    printf '%s"%s":"%s"' "$comma" "$name" "${hash%% *}"
    comma=,
  done
  echo '}}'
} >"$file"
