# Logs in as a push does, but sends nothing, and so runs no hook at either end.
: "${clone?}" "${remote?}" "${commit?}"
. ../../../git/sh/git.sh

cd "$clone" && git -c "remote.$remote.mirror=false" push --dry-run --quiet --no-verify --no-follow-tags \
  --recurse-submodules=no -- "$remote" "$commit:refs/heads/crew-doctor-$$"
