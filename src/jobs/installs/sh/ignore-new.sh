# Has the agent's git ignore the arguments, which an install made. A git directory that is shared with the clone has no
# ignore rules of its own: there a folder is made to ignore itself, and a lockfile that nothing needs is removed.
: "${worktree?}" "${GIT_DIR?}"

cd "$worktree" || exit
for path; do
  if [ ! -f "$GIT_DIR/commondir" ]; then printf '/%s\n' "$path" | sed 's/[][*?\\ ]/\\&/g' >>"$GIT_DIR/info/exclude"
  elif [ -d "$path" ]; then [ -L "${path%/}" ] || [ -L "$path/.gitignore" ] || echo '*' >>"$path/.gitignore"
  else case ${path##*/} in package-lock.json | pnpm-lock.yaml | bun.lock | bun.lockb) rm -f -- "$path" ;; esac; fi
done
