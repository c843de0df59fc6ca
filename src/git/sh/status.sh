# In the sandbox. Gates run on the files, so those must be exactly the commit that would be delivered.
: "${commit?}" "${branch?}"

[ "$(git rev-parse HEAD)" = "$commit" ] || echo "HEAD is not the tip of $branch: bring the work there and check it out"
exec git --no-optional-locks status --porcelain --untracked-files=normal -- . "$@"
